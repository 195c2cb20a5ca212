from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models import Entry, Source
from memories.text import MAX_NAME_CHARS

DEFAULT_BUDGET = 3000


class Host(models.Model):
    """What DSH last said about itself. There is one row at most."""

    version = models.CharField(_("version"), max_length=40, blank=True)
    budget = models.PositiveIntegerField(_("budget"), default=DEFAULT_BUDGET)
    last_seen_at = models.DateTimeField(_("last contact"), default=timezone.now)

    class Meta:
        constraints = (models.CheckConstraint(condition=models.Q(id=1), name="one_host"),)

    def __str__(self) -> str:
        return f"DSH {self.version}".strip()


class Conversation(models.Model):
    """A chat in DSH or on the web, created when Ecolink first sees it."""

    class Opening(models.TextChoices):
        WAITING = "waiting", _("Chosen with the first message")
        CHOSEN = "chosen", _("Chosen")
        OFF = "off", _("Switched off")
        NONE = "none", _("None: the conversation had already begun")
        FAILED = "failed", _("Could not be loaded")

    # The client's own id. That may be any string, so the unique index is on its digest.
    handle = models.TextField(_("id"))
    digest = models.CharField(max_length=32, unique=True, editable=False)
    source = models.CharField(_("source"), max_length=8, choices=Source)
    workspace = models.CharField(_("workspace"), max_length=MAX_NAME_CHARS, blank=True)
    # The id of the pool of the project in which it takes place, if there is one.
    project = models.CharField(_("project"), max_length=MAX_NAME_CHARS, blank=True)
    opening = models.CharField(_("opening"), max_length=7, choices=Opening, default=Opening.WAITING)
    first_seen_at = models.DateTimeField(_("first seen"), default=timezone.now)
    last_seen_at = models.DateTimeField(_("last contact"), default=timezone.now)

    # Every change up to this position in the feed has been shown by /ecolink-diff.
    diff_position = models.PositiveBigIntegerField(default=0)
    # By ref, the later positions up to which single entries have been shown.
    diff_ahead = models.JSONField(default=dict, blank=True)

    class Meta:
        verbose_name = _("conversation")
        verbose_name_plural = _("conversations")

    def __str__(self) -> str:
        return self.handle[:MAX_NAME_CHARS]


class LeftOut(models.Model):
    """An entry that did not fit a conversation's opening."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="left_out")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="+")

    class Meta:
        verbose_name = _("memory left out")
        verbose_name_plural = _("memories left out")

    def __str__(self) -> str:
        return str(self.entry)
