from typing import Self
from uuid import uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from injections.models.conversations import Conversation
from memories.models import Version

_PRIVATE = models.Q(version__entry__private=True) | models.Q(version__entry__pool__private=True)
_WITHDRAWN = models.Q(version__entry__trashed_at__isnull=False) | (
    _PRIVATE & models.Q(despite_privacy=False)
)


class SnapshotQuerySet(models.QuerySet["Snapshot"]):
    def of(self, conversation: Conversation) -> Self:
        """By its digest, since a new conversation's own row may still wait to be written."""
        return self.filter(conversation__digest=conversation.digest)

    def pending(self) -> Self:
        """Those that may still be sent."""
        return self.filter(status=Snapshot.Status.PENDING).exclude(_WITHDRAWN)

    def due_for_withdrawal(self) -> Self:
        return self.filter(_WITHDRAWN, status=Snapshot.Status.PENDING)

    def with_entries(self) -> Self:
        return self.select_related("version__entry__pool").defer("version__content")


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
        WITHDRAWN = "withdrawn", pgettext_lazy("snapshot", "Not sent: trashed or made private")

    # Carried by the message in the host's log. A fork inherits that log, and so the id.
    uuid = models.UUIDField(_("id"), default=uuid4, db_index=True, editable=False)
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="snapshots", db_index=False
    )
    version = models.ForeignKey(Version, models.CASCADE, related_name="snapshots")
    form = models.CharField(_("form"), max_length=7, choices=Form)
    offset = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    fingerprint = models.CharField(max_length=32)
    # Exactly what the model is given, wrapper included.
    message = models.TextField(_("message"))
    in_opening = models.BooleanField(_("part of the opening"), default=False)
    # The user knew it to be private, or longer than the budget, and sent it all the same.
    despite_privacy = models.BooleanField(default=False)
    despite_budget = models.BooleanField(default=False)
    status = models.CharField(_("status"), max_length=9, choices=Status, default=Status.PENDING)
    queued_at = models.DateTimeField(_("queued"), default=timezone.now)

    objects = SnapshotQuerySet.as_manager()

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
        return str(self.version.entry)
