"""What stands between a model's words and the pool."""

from uuid import UUID, uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models.choices import Importance, Source
from memories.models.entries import Entry
from memories.models.pools import Pool
from memories.text import MAX_NAME_CHARS, PREVIEW_CHARS, digest_of


class Suggestion(models.Model):
    """A fact proposed by a model. Once settled it keeps only its digest, to stop a repeat."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting for review")
        ACCEPTED = "accepted", _("Accepted")
        REJECTED = "rejected", _("Rejected")

    uuid = models.UUIDField(_("id"), default=uuid4, unique=True, editable=False)
    status = models.CharField(
        _("status"), max_length=8, choices=Status, default=Status.WAITING, db_index=True
    )
    pool = models.ForeignKey(
        Pool, models.PROTECT, related_name="suggestions", verbose_name=_("pool")
    )
    key = models.CharField(_("name"), max_length=MAX_NAME_CHARS, blank=True)
    content = models.TextField(_("text"), blank=True)
    # Of the key and the text together: see `Tombstone.statement`.
    digest = models.CharField(max_length=32, db_index=True)
    importance = models.CharField(max_length=6, choices=Importance, default=Importance.CALLED)
    source = models.CharField(_("source"), max_length=8, choices=Source)
    origin = models.CharField(_("origin"), max_length=MAX_NAME_CHARS, blank=True)
    timestamp = models.DateTimeField(_("suggested"), default=timezone.now)
    settled_at = models.DateTimeField(null=True, blank=True)
    # The fact that it would replace, as that fact stood when the model spoke.
    target = models.ForeignKey(
        Entry, models.CASCADE, null=True, blank=True, related_name="suggestions"
    )
    target_version = models.CharField(max_length=12, blank=True)

    class Meta:
        verbose_name = _("suggestion")
        verbose_name_plural = _("suggestions")
        constraints = (
            models.CheckConstraint(
                condition=models.Q(status="waiting") | models.Q(key="", content=""),
                name="settled_suggestion_has_no_text",
            ),
        )

    def __str__(self) -> str:
        return self.key or self.content[:PREVIEW_CHARS]


class HarvestedMessage(models.Model):
    """A message whose tags have been read, so that each counts once."""

    digest = models.CharField(primary_key=True, max_length=32)

    def __str__(self) -> str:
        return self.digest


class Tombstone(models.Model):
    """A textless mark where something was, so that no import or old chat brings it back.

    Erasing marks the entry's id and each of its statements. Erasing, renaming and moving
    mark the key that a pool has lost.
    """

    digest = models.CharField(max_length=32, db_index=True)
    pool = models.ForeignKey(Pool, models.PROTECT, null=True, related_name="tombstones")
    timestamp = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.digest

    @staticmethod
    def identity(uuid: UUID) -> str:
        return digest_of("id", str(uuid))

    @staticmethod
    def key(key: str) -> str:
        return digest_of("key", key.lower())

    @staticmethod
    def statement(key: str | None, content_digest: str) -> str:
        return digest_of("statement", (key or "").lower(), content_digest)


class Preferences(models.Model):
    """The owner's choices about harvesting. There is one row at most."""

    review_everything = models.BooleanField(
        _("review every harvested fact"),
        default=False,
        help_text=_("Facts that a model writes wait in the review inbox until you accept them."),
    )
    blocked_words = models.TextField(
        _("words never to remember"),
        blank=True,
        help_text=_("One a line. A fact that a model writes is dropped if it holds any of them."),
    )
    dropped = models.PositiveIntegerField(_("facts dropped"), default=0, editable=False)

    class Meta:
        verbose_name = _("settings")
        verbose_name_plural = _("settings")
        constraints = (models.CheckConstraint(condition=models.Q(id=1), name="one_preferences"),)

    def __str__(self) -> str:
        return str(self._meta.verbose_name)

    @classmethod
    def load(cls) -> "Preferences":
        return cls.objects.first() or cls(id=1)
