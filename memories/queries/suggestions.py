"""The review inbox."""

from typing import TypedDict

from django.db.models import QuerySet

from memories.models import Entry, Kind, Suggestion
from memories.queries.lookup import entry_named
from memories.queries.rows import Row, iso_time, row_of


class ReplacedFact(Row):
    content: str


class SuggestionRow(TypedDict):
    id: str
    key: str | None
    content: str
    pool: str
    poolId: str
    private: bool
    source: str
    saidIn: str | None
    timestamp: str | None
    replaces: ReplacedFact | None
    overtaken: bool


def suggestions_waiting() -> QuerySet[Suggestion]:
    waiting = Suggestion.objects.filter(status=Suggestion.Status.WAITING)
    return waiting.select_related("pool", "said_in", "target__pool").order_by("-timestamp", "-id")


def fact_replaced_by(suggestion: Suggestion) -> Entry | None:
    """The fact that accepting would overwrite now, which may be newer than the suggestion."""
    if suggestion.target and not suggestion.target.trashed_at:
        return suggestion.target
    return entry_named(suggestion.pool_id, Kind.FACT, suggestion.key) if suggestion.key else None


def suggestion_row(suggestion: Suggestion) -> SuggestionRow:
    fact = fact_replaced_by(suggestion)
    return {
        "id": str(suggestion.uuid),
        "key": suggestion.key or None,
        "content": suggestion.content,
        "pool": str(suggestion.pool),
        "poolId": suggestion.pool_id,
        "private": suggestion.private,
        "source": suggestion.source,
        "saidIn": str(suggestion.said_in) if suggestion.said_in else None,
        "timestamp": iso_time(suggestion.timestamp),
        "replaces": {**row_of(fact), "content": fact.current_version().content} if fact else None,
        "overtaken": fact is not None and fact.version != suggestion.target_version,
    }
