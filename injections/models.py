from uuid import uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from memories.models import Entry, Source, Version
from memories.text import MAX_NAME_CHARS

DEFAULT_BUDGET = 3000
MAX_MESSAGE_ID_CHARS = 64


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


class Snapshot(models.Model):
    """A range of one version, frozen for one conversation."""

    class Form(models.TextChoices):
        WHOLE = "whole", _("Whole text")
        PAGE = "page", _("One page")
        POINTER = "pointer", _("Pointer")

    class Status(models.TextChoices):
        PENDING = "pending", pgettext_lazy("snapshot", "Pending")
        ADMITTED = "admitted", pgettext_lazy("snapshot", "In context")
        COMPACTED = "compacted", pgettext_lazy("snapshot", "Removed by compaction")
        CANCELLED = "cancelled", pgettext_lazy("snapshot", "Cancelled")

    # Carried by the message in the host's log. A fork inherits that log, and so the id.
    uuid = models.UUIDField(_("id"), default=uuid4, db_index=True, editable=False)
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="snapshots", db_index=False
    )
    text = models.ForeignKey(Version, models.CASCADE, related_name="snapshots")
    form = models.CharField(_("form"), max_length=7, choices=Form)
    offset = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    fingerprint = models.CharField(max_length=32)
    # Exactly what the model is given, wrapper included.
    message = models.TextField(_("message"))
    in_opening = models.BooleanField(_("part of the opening"), default=False)
    status = models.CharField(_("status"), max_length=9, choices=Status, default=Status.PENDING)
    queued_at = models.DateTimeField(_("queued"), default=timezone.now)

    class Meta:
        verbose_name = _("snapshot")
        verbose_name_plural = _("snapshots")
        constraints = (
            models.UniqueConstraint(fields=["conversation", "uuid"], name="snapshot_id_unique"),
            models.UniqueConstraint(
                fields=["conversation", "fingerprint"],
                condition=models.Q(status="pending"),
                name="snapshot_queued_once",
            ),
            models.CheckConstraint(
                condition=models.Q(offset__lte=models.F("end")), name="snapshot_range_ordered"
            ),
        )

    def __str__(self) -> str:
        return str(self.text.entry)


class LeftOut(models.Model):
    """A universal entry that did not fit a conversation's opening."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="left_out")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="+")

    class Meta:
        verbose_name = _("memory left out")
        verbose_name_plural = _("memories left out")

    def __str__(self) -> str:
        return str(self.entry)


class Recall(models.Model):
    """One message of a web chat. Parents and responses link them into branches.

    It keeps no prompt and no memory's text.
    """

    uuid = models.UUIDField(_("id"), default=uuid4, unique=True, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="recalls")
    # The answer that the message follows; empty for a chat's first message.
    parent_message = models.CharField(max_length=MAX_MESSAGE_ID_CHARS, blank=True)
    request_message = models.CharField(max_length=MAX_MESSAGE_ID_CHARS, blank=True)
    # Empty until the site has accepted the message.
    response_message = models.CharField(max_length=MAX_MESSAGE_ID_CHARS, blank=True)
    instructed = models.BooleanField(default=False)
    texts = models.ManyToManyField(Version, related_name="recalls")
    timestamp = models.DateTimeField(_("sent"), default=timezone.now)

    def __str__(self) -> str:
        return str(self.uuid)
