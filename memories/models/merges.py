from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models.entries import Entry
from memories.text import MAX_NAME_CHARS, PREVIEW_CHARS


class Merge(models.Model):
    """A proposal to replace several facts with one. It changes nothing until it is accepted."""

    class Status(models.TextChoices):
        PROPOSED = "proposed", _("Proposed")
        ACCEPTED = "accepted", _("Accepted")
        REJECTED = "rejected", _("Rejected")
        UNDONE = "undone", _("Undone")

    class Method(models.TextChoices):
        EQUAL = "equal", _("Equal text")
        SIMILAR = "similar", _("Similar text")
        MODEL = "model", _("Written by a model")

    status = models.CharField(
        _("status"), max_length=8, choices=Status, default=Status.PROPOSED, db_index=True
    )
    method = models.CharField(_("found by"), max_length=7, choices=Method)
    content = models.TextField(_("text"))
    timestamp = models.DateTimeField(_("proposed"), default=timezone.now)
    settled_at = models.DateTimeField(null=True, blank=True)
    # The member that stays, under its own name and in its own pool, and takes `content`.
    result = models.ForeignKey(Entry, models.CASCADE, related_name="+")
    # Why the user should look closely: values of `compression.comparing.Caution`, space-separated.
    cautions = models.CharField(max_length=80, blank=True)

    class Meta:
        verbose_name = _("merge")
        verbose_name_plural = _("merges")

    def __str__(self) -> str:
        return self.content[:PREVIEW_CHARS]


class MergeMember(models.Model):
    """A fact that a merge would replace, as it stood when the merge was proposed."""

    merge = models.ForeignKey(Merge, models.CASCADE, related_name="members")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="merge_memberships")
    version = models.CharField(max_length=12)
    number = models.PositiveIntegerField()
    # The pool's id then: moving an entry leaves its version as it is.
    pool = models.CharField(max_length=MAX_NAME_CHARS)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["merge", "entry"], name="merge_member_unique"),
        )

    def __str__(self) -> str:
        return str(self.entry)
