from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from injections.models.conversations import Conversation
from memories.models import Version
from memories.text import MAX_NAME_CHARS

MAX_MESSAGE_ID_CHARS = 64


class Recall(models.Model):
    """One sent message of a web chat. Parents and responses link them into branches.

    It keeps no prompt and no memory's text.
    """

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="recalls")
    # The answer that the message follows; empty for a chat's first message.
    parent_message = models.CharField(max_length=MAX_MESSAGE_ID_CHARS, blank=True)
    request_message = models.CharField(max_length=MAX_MESSAGE_ID_CHARS, blank=True)
    response_message = models.CharField(max_length=MAX_MESSAGE_ID_CHARS)
    instructed = models.BooleanField(default=False)
    # Pool ids: of the project that the chat was filed under, and of those that were in force.
    filed_under = models.CharField(max_length=MAX_NAME_CHARS, blank=True)
    projects = models.JSONField(default=list, blank=True)
    texts = models.ManyToManyField(Version, related_name="recalls")
    timestamp = models.DateTimeField(_("sent"), default=timezone.now)

    def __str__(self) -> str:
        return self.response_message
