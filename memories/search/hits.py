"""What a search gives: entries in order, each with its scores and the passage that matched."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Value
from django.db.models.fields import TextField
from django.db.models.functions import Concat, StrIndex

from memories.markdown import Passage, passage_at, summary
from memories.models import Entry
from memories.models.entries import EntryQuerySet
from memories.queries.audience import ANY_MODEL, OWNER, Audience
from memories.search import locating
from memories.search.backends import backend
from memories.search.locating import Match
from memories.search.query import Query, parse
from memories.search.ranking import Ranking
from memories.search.scoring import Overlap
from memories.text import PREVIEW_CHARS

# Ordering by a list costs its length for each row.
_MAX_ORDERED = 500
_HITS_AT_ONCE = 20
# With fewer of the query's words in one place, meaning tells better where the match is.
_TELLING_COVER = 0.3


@dataclass(frozen=True)
class Hit:
    """The scores are 0 and None if whole matches fill a page, since nothing is then scored."""

    query: Query
    entry: Entry
    text: str
    # Words and meaning together. It compares only with those of the same search.
    score: float
    # The sum of the shared terms' inverse document frequencies.
    words: float
    # The same, where a word that one entry holds counts about 1 in a pool of any size.
    rarity: float
    # How many of the query's words the entry holds, and their share of its worth, from 0 to 1.
    shared: int
    cover: float
    # The cosine of the nearest passage, if the search model knows the entry.
    meaning: float | None

    @cached_property
    def _match(self) -> Match:
        return _locate(self.query, self.entry, self.text)

    @property
    def offset(self) -> int:
        return self._match.offset

    @property
    def preview(self) -> str:
        return self._match.preview

    @cached_property
    def passage(self) -> Passage:
        return passage_at(self.text, self.offset)


class Hits:
    """Best first. Like a queryset, it reads only the entries that a slice asks for."""

    def __init__(self, query: Query, entries: EntryQuerySet, ranking: Ranking) -> None:
        self._query, self._entries, self._ranking = query, entries.order_by(), ranking
        self.entry_ids = ranking.order

    def __len__(self) -> int:
        return len(self.entry_ids)

    def __iter__(self) -> Iterator[Hit]:
        for start in range(0, len(self), _HITS_AT_ONCE):
            yield from self[start : start + _HITS_AT_ONCE]

    def __getitem__(self, span: slice) -> list[Hit]:
        """An entry that has left the queryset since it was ranked is left out."""
        ids = self.entry_ids[span]
        found = self._entries.select_related("pool").with_content().in_bulk(ids)
        return [self._hit(found[entry_id]) for entry_id in ids if entry_id in found]

    def _hit(self, entry: Entry) -> Hit:
        ranking, words = self._ranking, self._ranking.words
        return Hit(
            self._query,
            entry,
            entry.content,  # type: ignore[attr-defined]
            score=ranking.scores.get(entry.id, 0),
            meaning=ranking.cosines.get(entry.id),
            **(words.overlap(entry.id) if words else Overlap())._asdict(),
        )


class Question:
    """It is read once, however many querysets it is put to.

    The audience only decides which pools are found by their names.
    """

    def __init__(self, text: str, audience: Audience = ANY_MODEL) -> None:
        self._query = parse(text)
        self._pool_names = audience.searchable_pools(self._query.text)

    def hits(self, entries: EntryQuerySet) -> Hits:
        return self._rank(entries, loosely=0)

    def candidates(self, entries: EntryQuerySet, count: int) -> Hits:
        """For a caller that judges hits for itself: so many by words, and as many by meaning.

        They may be weak, and the question as typed has no precedence. This is quick even while
        the index has a long backlog, since it leaves most of that out.
        """
        return self._rank(entries, loosely=count)

    def _rank(self, entries: EntryQuerySet, *, loosely: int) -> Hits:
        return Hits(self._query, entries, Ranking(self._query, entries, self._pool_names, loosely))


def search(question: str, entries: EntryQuerySet, *, audience: Audience = ANY_MODEL) -> Hits:
    return Question(question, audience).hits(entries)


def ranked(entries: EntryQuerySet, question: str) -> EntryQuerySet:
    """The owner's search as a queryset: the best 500 in order, then any others, newest first."""
    if not question.strip():
        return entries.newest_first()
    found = search(question, entries, audience=OWNER).entry_ids
    worst_first = "".join(f",{entry_id}" for entry_id in reversed(found[:_MAX_ORDERED]))
    place = StrIndex(
        Value(f"{worst_first},"), Concat(Value(","), "id", Value(","), output_field=TextField())
    )
    return entries.filter(id__in=backend().listed(found)).order_by(
        place.desc(), "-timestamp", "-id"
    )


def locate(question: str, entry: Entry | None, text: str) -> Match:
    """The best match in `text`. Give its entry if it is the current text, for meaning to help."""
    return _locate(parse(question), entry, text)


def highlights(question: str, text: str) -> list[tuple[int, int]]:
    """The spans to mark in a preview or a page, in order."""
    return locating.spans(parse(question), text)


def _locate(query: Query, entry: Entry | None, text: str) -> Match:
    place = locating.best_place(query, text)
    is_vague = place.cover < _TELLING_COVER and len(text) > PREVIEW_CHARS
    if entry and is_vague and (similarities := query.similarities):
        offset = similarities.matching_offset(entry.id)
        if offset is not None and offset < len(text):
            return Match(offset, summary(text[offset:]))
    return locating.match_at(place, query, text)
