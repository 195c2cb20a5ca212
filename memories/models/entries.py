import hashlib
import secrets
from datetime import UTC, datetime
from functools import cache
from uuid import UUID, uuid4

from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.markdown import summary
from memories.models.choices import Fate, Importance, Kind, Policy, Reach, Source
from memories.models.pools import Pool
from memories.text import MAX_NAME_CHARS, PREVIEW_CHARS, digest_of, short_code

# Stands for "no date", so that undated entries sort last in a plain index on any database.
UNDATED = datetime(1970, 1, 1, tzinfo=UTC)
LIVE = Q(trashed_at__isnull=True)
PRIVATE = Q(private=True) | Q(pool__private=True)


def new_version_code() -> str:
    return short_code(secrets.token_bytes(5), 6)


@cache
def _current_text() -> models.Subquery:
    current = Version.objects.filter(entry=models.OuterRef("pk"), number=models.OuterRef("number"))
    return models.Subquery(current.values("content"))


class EntryQuerySet(models.QuerySet["Entry"]):
    def live(self) -> "EntryQuerySet":
        return self.filter(LIVE)

    def trashed(self) -> "EntryQuerySet":
        return self.filter(~LIVE)

    def facts(self) -> "EntryQuerySet":
        return self.filter(kind=Kind.FACT)

    def in_use(self) -> "EntryQuerySet":
        """Entries that may enter a conversation by themselves."""
        return self.live().filter(archived=False)

    def public(self) -> "EntryQuerySet":
        """Entries that may reach a model without the user's click."""
        return self.filter(private=False, pool__private=False)

    def open_to_judging(self) -> "EntryQuerySet":
        """Facts that their topic may make private, since the user has made no choice."""
        return self.facts().filter(private=False, privacy_chosen=False, policy=Policy.MANUAL)

    def workspace_notes(self) -> "EntryQuerySet":
        """What DSH noted in a project, which the user may have edited since, but no web chat."""
        texts = Version.objects.filter(entry=models.OuterRef("pk"))
        return self.filter(
            models.Exists(texts.filter(number=1, source=Source.DSH)),
            ~models.Exists(texts.filter(source=Source.WEB)),
            pool__kind=Pool.Kind.PROJECT,
        )

    def unjudged(self) -> "EntryQuerySet":
        """Entries whose present text the search model has not read."""
        return self.exclude(embedding__digest=models.F("digest"))

    def keyed_like(self, key: str) -> "EntryQuerySet":
        """Match a key in any case, since memory tags lower-case theirs."""
        return self.alias(lower_key=Lower("key")).filter(lower_key=Lower(models.Value(key)))

    def newest_first(self) -> "EntryQuerySet":
        return self.order_by("-timestamp", "-id")

    def with_content(self) -> "EntryQuerySet":
        """Add the current text as `content`. Lists leave it out: it may be 1.5 MB a row."""
        return self.annotate(content=_current_text())


class Entry(models.Model):
    """A fact or an artifact. Its texts are Versions; this row is all that a catalog needs."""

    uuid = models.UUIDField(_("id"), default=uuid4, unique=True, editable=False)
    ref = models.CharField(_("ref"), max_length=16, unique=True, editable=False)
    version = models.CharField(_("version"), max_length=12, default=new_version_code)
    pool = models.ForeignKey(Pool, models.PROTECT, related_name="entries", verbose_name=_("pool"))
    kind = models.CharField(_("kind"), max_length=8, choices=Kind, default=Kind.FACT)
    # NULL rather than "", so that nameless facts do not collide in the unique constraint.
    key = models.CharField(_("name"), max_length=MAX_NAME_CHARS, null=True, blank=True)  # noqa: DJ001
    policy = models.CharField(
        _("classification"), max_length=9, choices=Policy, default=Policy.MANUAL
    )
    importance = models.CharField(
        _("importance"), max_length=6, choices=Importance, default=Importance.CALLED
    )
    pinned = models.BooleanField(_("pinned"), default=False)
    archived = models.BooleanField(_("archived"), default=False)
    private = models.BooleanField(_("private"), default=False)
    # The user has decided `private` for this text, so no judging overrules it.
    privacy_chosen = models.BooleanField(default=False)
    # Later topics where the fact would matter, from its tag. Searched, and never sent.
    hints = models.CharField(max_length=MAX_NAME_CHARS, blank=True)

    # Copied from the current Version by `set_current`.
    number = models.PositiveIntegerField(_("version number"), default=0)
    digest = models.CharField(max_length=32)
    chars = models.PositiveIntegerField(_("length"))
    preview = models.CharField(_("summary"), max_length=PREVIEW_CHARS)
    timestamp = models.DateTimeField(_("updated"))

    # The last change of any kind. A memory tag that is older leaves the entry alone.
    changed_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(_("last used"), null=True, blank=True)
    trashed_at = models.DateTimeField(_("moved to the trash"), null=True, blank=True)

    objects = EntryQuerySet.as_manager()

    class Meta:
        verbose_name = _("memory")
        verbose_name_plural = _("memories")
        constraints = (
            models.UniqueConstraint(
                fields=["key", "pool", "kind"], condition=LIVE, name="entry_name_unique"
            ),
            models.CheckConstraint(condition=~Q(key=""), name="entry_name_not_empty"),
            models.CheckConstraint(
                condition=Q(kind=Kind.FACT) | Q(kind=Kind.ARTIFACT, key__isnull=False),
                name="entry_is_fact_or_named_artifact",
            ),
            models.CheckConstraint(
                condition=Q(policy__in=Policy.values), name="entry_policy_known"
            ),
        )
        indexes = (
            models.Index(fields=["timestamp", "id"], condition=LIVE, name="entry_newest"),
            models.Index(fields=["pool", "timestamp", "id"], condition=LIVE, name="entry_by_pool"),
            models.Index(fields=["kind", "timestamp", "id"], condition=LIVE, name="entry_by_kind"),
            models.Index(
                fields=["policy", "timestamp", "id"], condition=LIVE, name="entry_by_policy"
            ),
            models.Index(fields=["trashed_at"], condition=~LIVE, name="entry_in_trash"),
            models.Index(Lower("key"), "pool", name="entry_by_lower_key"),
            models.Index(fields=["digest", "pool"], name="entry_by_text"),
            models.Index(fields=["digest"], condition=~LIVE, name="entry_trashed_by_text"),
        )

    def __str__(self) -> str:
        return self.key or self.preview

    @property
    def reach(self) -> Reach:
        return Reach(self.policy) if self.is_public else Reach.PRIVATE

    @property
    def is_public(self) -> bool:
        return not (self.private or self.pool.private)

    @property
    def is_protected(self) -> bool:
        """The user has singled it out, so nobody else changes it."""
        return self.pinned or self.policy != Policy.MANUAL

    @staticmethod
    def ref_of(uuid: UUID) -> str:
        """Derived from the id, so that a ref survives an export and an import."""
        return short_code(hashlib.sha256(uuid.bytes).digest(), 10)

    def set_current(self, version: "Version") -> None:
        """Make `version` the text that this row describes."""
        self.number = version.number
        self.digest = version.digest
        self.chars = version.chars
        self.preview = summary(version.content)
        self.timestamp = version.timestamp

    def current_version(self) -> "Version":
        return self.versions.get(number=self.number)


class Version(models.Model):
    """One text of an entry. An edit adds another; only erasing removes or replaces one."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField(_("version number"))
    timestamp = models.DateTimeField(_("written"))
    source = models.CharField(_("source"), max_length=8, choices=Source)
    # The conversation or file that the text came from.
    origin = models.CharField(_("origin"), max_length=MAX_NAME_CHARS, blank=True, db_index=True)
    digest = models.CharField(max_length=32, db_index=True)
    chars = models.PositiveIntegerField(_("length"))
    content = models.TextField(_("text"))
    # What a searched answer's `[citation:N]` marks lead to: a list of {index, title, url}.
    sources = models.JSONField(_("sources"), default=list, blank=True)
    # Its entry was made public only with a later text, so this one stays private.
    was_private = models.BooleanField(default=False)
    fate = models.CharField(max_length=8, choices=Fate, blank=True)

    class Meta:
        verbose_name = _("version")
        verbose_name_plural = _("versions")
        constraints = (
            models.UniqueConstraint(fields=["entry", "number"], name="version_number_unique"),
            models.CheckConstraint(condition=Q(chars__gt=0), name="version_not_empty"),
        )

    def __str__(self) -> str:
        return f"v{self.number}"

    def is_withheld(self) -> bool:
        """Whether this earlier text is for the user alone, even if its entry is public."""
        same = Version.objects.filter(entry=self.entry_id, digest=self.digest)
        return same.filter(Q(was_private=True) | Q(fate=Fate.MOVED)).exists()

    @classmethod
    def of(
        cls, content: str, *, number: int, timestamp: datetime, source: str, origin: str = ""
    ) -> "Version":
        return cls(
            number=number,
            timestamp=timestamp,
            source=source,
            origin=origin[:MAX_NAME_CHARS],
            digest=digest_of(content),
            chars=len(content),
            content=content,
        )


class ClassificationChange(models.Model):
    """A record of one change to an entry's class."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="classifications")
    policy = models.CharField(_("classification"), max_length=9, choices=Policy)
    source = models.CharField(_("source"), max_length=8, choices=Source)
    timestamp = models.DateTimeField(_("changed"), default=timezone.now)

    class Meta:
        verbose_name = _("classification")
        verbose_name_plural = _("classification history")

    def __str__(self) -> str:
        return self.get_policy_display()
