"""What every reader produces and the writer stores. Ecolink's own export is these, as JSON."""

from dataclasses import dataclass, field
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from typing import Annotated
from uuid import UUID, uuid5

from pydantic import AfterValidator, AwareDatetime, Field, with_config

from artifacts.models import MAX_REQUEST_ID_CHARS
from memories.models import SHARED, UNDATED, Importance, Kind, Policy, Source, Suggestion
from memories.search import fold
from memories.text import MAX_NAME_CHARS, digest_of

EXPORT_FORMAT = "ecolink"
EXPORT_VERSION = 1
EXPORT_OPENING = f'{{"format":"{EXPORT_FORMAT}","version":{EXPORT_VERSION},\n'.encode()

# Never to change: a second import recognises entries by the ids derived from it.
_NAMESPACE = UUID("5f0c1d4e-8a53-4c0b-9d57-3be1c07e6a21")


def derived_id(*parts: str) -> UUID:
    """The same id on every run, for something that has none of its own."""
    return uuid5(_NAMESPACE, "\x00".join(parts))


def importance_of(written: object) -> Importance:
    """dsh-ecolink writes "key" for "always"."""
    word = fold(str(written)).strip(" .")
    return Importance.ALWAYS if word in {"always", "key"} else Importance.CALLED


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

    id: Annotated[str, Field(min_length=1, max_length=MAX_REQUEST_ID_CHARS)]
    name_digest: Digest | None = None
    version: VersionCode = ""


@dataclass(slots=True)
class TextRecord:
    content: str
    timestamp: Time = UNDATED
    source: Source = Source.IMPORT
    origin: Label = ""
    requests: tuple[RequestRecord, ...] = ()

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
    version: VersionCode = ""
    changed_at: Time | None = None
    last_used_at: Time | None = None
    trashed_at: Time | None = None
    classifications: tuple[ClassificationRecord, ...] = ()
    # Entries of the source whose texts have become versions of this one.
    folded_ids: tuple[UUID, ...] = ()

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
    """A model's answer, whose memory tags are to be harvested."""

    id: str
    text: str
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


def brief(text: str) -> str:
    """Enough of a name or a text for a note to point at it."""
    line = " ".join(text[:200].split())
    return line if len(line) <= 60 else f"{line[:59]}…"
