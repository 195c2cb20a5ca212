"""What an import is given, whatever its format. Ecolink's own export is these, as JSON."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from typing import Annotated
from uuid import UUID, uuid5

from pydantic import AfterValidator, AwareDatetime, Field, with_config

from memories.harvest.tags import Tag
from memories.models import (
    SHARED,
    UNDATED,
    Fate,
    Importance,
    Kind,
    Policy,
    Pool,
    Source,
    Suggestion,
)
from memories.text import MAX_NAME_CHARS, digest_of

# Never to change: a second import recognises entries by the ids derived from it.
_NAMESPACE = UUID("5f0c1d4e-8a53-4c0b-9d57-3be1c07e6a21")


def derived_id(*parts: str) -> UUID:
    """The same id on every run, for something that has none of its own."""
    return uuid5(_NAMESPACE, "\x00".join(parts))


def note_id(name: str, digest: str) -> UUID:
    """Of the text too: another folder's README must not become a version of this one."""
    return derived_id("markdown", name, digest)


def is_usable_time(moment: datetime) -> bool:
    """Not so extreme that showing it in another zone would overflow."""
    return MINYEAR < moment.year < MAXYEAR


def checked_time(moment: datetime) -> datetime:
    if not is_usable_time(moment):
        raise ValueError("the time is out of range")
    return moment.astimezone(UTC)


Time = Annotated[AwareDatetime, AfterValidator(checked_time)]
Label = Annotated[str, Field(max_length=MAX_NAME_CHARS)]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
VersionCode = Annotated[str, Field(pattern="^[0-9a-z]{0,12}$")]


@dataclass(slots=True)
class RequestRecord:
    """A save that produced a text. Blank parts are taken from the entry."""

    id: Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARS)]
    name_digest: Digest | None = None
    version: VersionCode = ""


@dataclass(slots=True)
class CitationRecord:
    index: Annotated[int, Field(ge=0)]
    title: Label
    # Any other scheme could run as a script when it is made a link.
    url: Annotated[str, Field(pattern=r"^(?i)https?://\S+$")]


@dataclass(slots=True)
class TextRecord:
    content: str
    timestamp: Time = UNDATED
    source: Source = Source.IMPORT
    origin: Label = ""
    requests: tuple[RequestRecord, ...] = ()
    sources: tuple[CitationRecord, ...] = ()
    was_private: bool = False
    fate: Fate | None = None

    @property
    def digest(self) -> str:
        return digest_of(self.content)


@dataclass(slots=True)
class ClassificationRecord:
    policy: Policy
    source: Source
    timestamp: Time


@dataclass(slots=True)
class EntryRecord:
    id: UUID
    # Oldest first, so the last is the current text.
    versions: Annotated[list[TextRecord], Field(min_length=1)]
    key: str | None = None
    pool: str = SHARED
    kind: Kind = Kind.FACT
    policy: Policy = Policy.MANUAL
    importance: Importance = Importance.CALLED
    pinned: bool = False
    archived: bool = False
    # None where the source has not judged it.
    private: bool | None = None
    privacy_chosen: bool = False
    hints: Label = ""
    version: VersionCode = ""
    changed_at: Time | None = None
    last_used_at: Time | None = None
    trashed_at: Time | None = None
    classifications: tuple[ClassificationRecord, ...] = ()
    # Entries of the source whose texts have become versions of this one.
    folded_ids: tuple[UUID, ...] = ()
    # A file with no id of its own, which is known again by its path or by its text.
    is_note: Annotated[bool, Field(exclude=True)] = False
    # For a file of a Markdown export: of the text that it had then, before any edit.
    exported_digest: Annotated[str, Field(exclude=True)] = ""
    # Its id is made from its key, so another file with that id may speak of another fact.
    is_known_by_key: Annotated[bool, Field(exclude=True)] = False
    # For a model's answer: its chat, and the key and the text's digest of each of its tags.
    conversation: Annotated[str, Field(exclude=True)] = ""
    statements: Annotated[tuple[tuple[str | None, str], ...], Field(exclude=True)] = ()

    @property
    def current(self) -> TextRecord:
        return self.versions[-1]

    def __str__(self) -> str:
        return brief(self.key or self.current.content) or str(self.id)


@dataclass(slots=True)
class PoolRecord:
    id: str
    name: str = ""
    merged_into: str | None = None
    kind: Pool.Kind = Pool.Kind.CHAT
    private: bool = False


@dataclass(slots=True)
class SuggestionRecord:
    id: UUID
    content: str = ""
    key: str = ""
    pool: str = SHARED
    status: Suggestion.Status = Suggestion.Status.WAITING
    importance: Importance = Importance.CALLED
    source: Source = Source.IMPORT
    origin: Label = ""
    timestamp: Time = UNDATED
    settled_at: Time | None = None
    digest: Digest | None = None
    target: UUID | None = None
    # None when the source does not know which fact the suggestion would replace.
    target_version: VersionCode | None = None
    hints: Label = ""
    private: bool = False
    said_in: str | None = None
    message: Annotated[str, Field(max_length=32)] = ""


@dataclass(slots=True)
class TombstoneRecord:
    digest: Digest
    timestamp: Time
    pool: str | None = None


@dataclass(slots=True)
class PreferencesRecord:
    review_everything: bool = False
    blocked_words: str = ""
    dropped: Annotated[int, Field(ge=0, lt=2**31)] = 0


@dataclass(slots=True)
class MessageRecord:
    """The memory tags of a model's answer, which are to be harvested."""

    id: str
    tags: list[Tag]
    conversation: str
    title: str
    timestamp: Time


@with_config(extra="forbid")
@dataclass(slots=True)
class Records:
    entries: list[EntryRecord] = field(default_factory=list)
    pools: list[PoolRecord] = field(default_factory=list)
    suggestions: list[SuggestionRecord] = field(default_factory=list)
    tombstones: list[TombstoneRecord] = field(default_factory=list)
    harvested_messages: list[Digest] = field(default_factory=list)
    messages: list[MessageRecord] = field(default_factory=list)
    preferences: PreferencesRecord | None = None

    def repoint(self, new_id: Callable[[str], str]) -> None:
        """Change the pool that each entry, suggestion and tombstone names."""
        for entry in self.entries:
            entry.pool = new_id(entry.pool)
        for suggestion in self.suggestions:
            suggestion.pool = new_id(suggestion.pool)
        for mark in self.tombstones:
            mark.pool = mark.pool and new_id(mark.pool)

    def rename_pools(self, new_id: Callable[[str], str]) -> None:
        self.repoint(new_id)
        for pool in self.pools:
            pool.id = new_id(pool.id)
            pool.merged_into = pool.merged_into and new_id(pool.merged_into)
        for suggestion in self.suggestions:
            suggestion.said_in = suggestion.said_in and new_id(suggestion.said_in)


def brief(text: str) -> str:
    """Enough of a name or a text for a note to point at it."""
    line = " ".join(text[:200].split())
    return line if len(line) <= 60 else f"{line[:59]}…"
