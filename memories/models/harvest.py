"""What stands between a model's words and the pool."""

from datetime import timedelta
from uuid import UUID, uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models.choices import Importance, Kind, Source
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
    hints = models.CharField(max_length=MAX_NAME_CHARS, blank=True)
    private = models.BooleanField(_("private"), default=False)
    # The pool of the chat or workspace that said it, and the digest of the message.
    said_in = models.ForeignKey(Pool, models.SET_NULL, null=True, blank=True, related_name="+")
    message = models.CharField(max_length=32, blank=True)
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
                condition=models.Q(status="waiting") | models.Q(key="", content="", hints=""),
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

    @staticmethod
    def digest_for(conversation: str, message_id: str) -> str:
        return digest_of(conversation, message_id)


class Mention(models.Model):
    """A conversation knows an entry by a name, so a tag with that name may correct it.

    It holds digests and ids, and no text.
    """

    class Role(models.TextChoices):
        SHOWN = "shown"
        WROTE = "wrote"
        REPEATED = "repeated"
        # It was in the chat's own pool when the chat was filed under a project.
        BROUGHT = "brought"

    conversation = models.CharField(max_length=32)
    name = models.CharField(max_length=32, blank=True)
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="mentions")
    role = models.CharField(max_length=8, choices=Role)
    # For a tag: the id of its chat's or workspace's pool, which may not exist yet, its message,
    # and the version that holds its text.
    said_in = models.CharField(max_length=MAX_NAME_CHARS, blank=True)
    message = models.CharField(max_length=32, blank=True)
    number = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = (models.Index(fields=["conversation", "name"], name="mention_by_name"),)

    def __str__(self) -> str:
        return f"{self.role} {self.entry_id}"

    @classmethod
    def of(cls, conversation: str) -> "models.QuerySet[Mention]":
        return cls.objects.filter(conversation=digest_of(conversation))

    @staticmethod
    def name_for(spelling: str | None, importance: str = Importance.CALLED) -> str:
        """One key is two names, since importance decides which pool it means."""
        return digest_of(importance, (spelling or "").lower())


class Tombstone(models.Model):
    """A textless mark where something was, so that no import or old chat brings it back.

    Erasing marks the entry's id and each of its texts. Erasing, renaming and moving mark the
    key that a pool has lost. Moving marks the pool that an artifact has left.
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

    @staticmethod
    def of_text(kind: str, key: str | None, content_digest: str) -> str:
        """An artifact is its text under any name. Equal text under two keys is two facts."""
        if kind == Kind.ARTIFACT:
            return digest_of("text", content_digest)
        return Tombstone.statement(key, content_digest)

    @staticmethod
    def departure(uuid: UUID) -> str:
        return digest_of("departure", str(uuid))

    @classmethod
    def left_by(cls, entry: Entry) -> list["Tombstone"]:
        """For an entry that is about to lose its name or its pool."""
        if not entry.key:
            return []
        digest = cls.key(entry.key) if entry.kind == Kind.FACT else cls.departure(entry.uuid)
        return [cls(digest=digest, pool_id=entry.pool_id)]


class Preferences(models.Model):
    """The owner's choices, and what harvesting keeps count of. There is one row at most."""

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
    search_model_source = models.CharField(
        _("search model mirror or folder"),
        max_length=500,
        blank=True,
        help_text=_(
            "If huggingface.co cannot be reached: the address of a mirror, such as "
            "https://hf-mirror.com, or a folder that holds the model files."
        ),
    )
    dropped = models.PositiveIntegerField(_("facts dropped"), default=0, editable=False)
    # How far the web chat's clock is ahead of this machine's.
    site_clock_lead = models.DurationField(default=timedelta(0), editable=False)
    # The last entry that an upgrade judged, until the user has seen what became private.
    upgraded_through = models.PositiveBigIntegerField(default=0, editable=False)

    class Meta:
        verbose_name = _("settings")
        verbose_name_plural = _("settings")
        constraints = (models.CheckConstraint(condition=models.Q(id=1), name="one_preferences"),)

    def __str__(self) -> str:
        return str(self._meta.verbose_name)

    @classmethod
    def load(cls) -> "Preferences":
        return cls.objects.first() or cls(id=1)

    @classmethod
    def store(cls, **values: object) -> None:
        cls.objects.update_or_create(id=1, defaults=values)
