from django.db import models
from django.utils import timezone


class Change(models.Model):
    """One line of the change feed. Writers take turns, so ids follow the order of commits.

    It holds no memory text, and so has nothing to erase.
    """

    class Topic(models.TextChoices):
        ENTRY = "entry"
        POOL = "pool"
        SUGGESTION = "suggestion"
        SNAPSHOT = "snapshot"

    class Action(models.TextChoices):
        ADDED = "added"
        CHANGED = "changed"
        DELETED = "deleted"
        ERASED = "erased"

    topic = models.CharField(max_length=10, choices=Topic)
    action = models.CharField(max_length=7, choices=Action)
    # An entry's ref, a pool's or suggestion's id, or the id of a snapshot's conversation.
    subject = models.TextField()
    timestamp = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = (models.Index(fields=["topic", "id"], name="change_by_topic"),)

    def __str__(self) -> str:
        return f"{self.topic} {self.subject} {self.action}"
