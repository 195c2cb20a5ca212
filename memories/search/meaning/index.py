"""Keeps the stored vectors, and the matrix in memory, in step with the change feed."""

import heapq
import threading
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q, QuerySet

from memories import changes as feed
from memories.database.transactions import writing
from memories.models import Change, Entry, Kind
from memories.models.entries import EntryQuerySet
from memories.models.meaning import Embedding
from memories.search.meaning import judges, pairing
from memories.search.meaning.encoder import Encoder
from memories.search.meaning.files import MODEL
from memories.search.meaning.matrix import PASSAGE, Matrix, Similarities
from memories.search.meaning.texts import Context
from memories.services.organising import entries_add_privacy
from memories.text import digest_of

# Each is about a third of a second of embedding, and then one short write.
_BATCH_FACTS = 48
_BATCH_PASSAGES = 8
_BATCH_PAIRED = 24
_LOAD_ROWS = 200
_QUESTIONS_KEPT = 4
# A reader follows this many changes itself. More are left to the background.
_FEW_CHANGES = 200
_CONTEXT = ("pool__name", "key", "hints")


class _Turn(NamedTuple):
    """The greatest goes first: facts, then the newest."""

    is_fact: bool
    timestamp: float


class Index:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.matrix = Matrix()
        self._lock = threading.Lock()
        self._waiting: dict[int, _Turn] = {}
        self._unpaired: dict[int, _Turn] = {}
        # A question returns with each pick in the strip, each page, and each text that is opened.
        self._compare = lru_cache(_QUESTIONS_KEPT)(self._compare_afresh)
        self._position = feed.latest()
        self._load(Entry.objects.live())

    def compare(self, question: str) -> Similarities:
        self.follow_if_brief()
        return self._compare(question, self.matrix.revision)

    def _compare_afresh(self, question: str, _revision: int) -> Similarities:
        [vector] = self.encoder.embed([question])
        floor = judges.match_floor(vector, self.encoder.spelling(question))
        return self.matrix.compare(vector, floor)

    def backlog(self) -> int:
        """How many entries wait. One stands for pairing, or changes that are not yet looked at."""
        followed = self.follow_if_brief()
        return len(self._waiting) or int(bool(self._unpaired) or not followed)

    def follow(self) -> bool:
        """Take in what has changed, and say whether anything had."""
        with self._lock:
            return self._follow_to(feed.latest())

    def follow_if_brief(self) -> bool:
        """For readers, who should not match a text that is gone. Says whether it is up to date."""
        head = feed.latest()
        if head == self._position:
            return True
        if head - self._position > _FEW_CHANGES or not self._lock.acquire(blocking=False):
            return False
        try:
            if _changes(self._position, head).filter(topic=Change.Topic.POOL).exists():
                return False
            self._follow_to(head)
            return True
        finally:
            self._lock.release()

    def work(self, stopping: Callable[[], bool] = lambda: False) -> bool:
        """Do a batch of facts, or else one artifact. False if nothing waits."""
        if self._work_on_facts():
            return True
        for entry in self._next(1):
            passages = []
            texts = iter(_texts_of(entry).items())
            while batch := dict(islice(texts, _BATCH_PASSAGES)):
                passages += self._embed([batch])
                # A long answer takes minutes, and a new fact is not sent until it is judged.
                self.follow()
                while self._work_on_facts() and not stopping():
                    pass
                if stopping():
                    return True
            self._store({entry: b"".join(passages)})
        return bool(self._waiting)

    def _work_on_facts(self) -> bool:
        return self._embed_facts() or self._pair_facts()

    def _pair_facts(self) -> bool:
        with self._lock:
            oldest = heapq.nsmallest(_BATCH_PAIRED, self._unpaired, key=self._unpaired.__getitem__)
        if oldest:
            pairing.pair(self.encoder, self.matrix, oldest, later=self._unpaired)
        with self._lock:
            for entry_id in oldest:
                self._unpaired.pop(entry_id, None)
        return bool(oldest)

    def _embed_facts(self) -> bool:
        facts = self._next(_BATCH_FACTS, facts_only=True)
        if facts:
            passages = self._embed([_texts_of(fact) for fact in facts])
            self._store(dict(zip(facts, passages, strict=True)))
        return bool(facts)

    def _next(self, count: int, *, facts_only: bool = False) -> list[Entry]:
        with self._lock:
            first = heapq.nlargest(count, self._waiting, key=self._waiting.__getitem__)
            ids = [pk for pk in first if self._waiting[pk].is_fact or not facts_only]
        return list(Entry.objects.filter(id__in=ids).select_related("pool").with_content())

    def _embed(self, entries: list[dict[int, str]]) -> list[bytes]:
        vectors = iter(self.encoder.embed([text for texts in entries for text in texts.values()]))
        return [
            np.array([(offset, next(vectors)) for offset in texts], PASSAGE).tobytes()
            for texts in entries
        ]

    def _store(self, embedded: dict[Entry, bytes]) -> None:
        entries = Entry.objects.filter(id__in=[entry.id for entry in embedded])
        with writing():
            # One that was changed or erased meanwhile is in the feed again.
            current = set(entries.values_list("id", "digest"))
            rows = [
                Embedding(
                    entry=entry,
                    model=MODEL,
                    digest=entry.digest,
                    context_digest=digest_of(*_context_of(entry)),
                    passages=passages,
                )
                for entry, passages in embedded.items()
                if (entry.id, entry.digest) in current
            ]
            # A text is judged once: renaming its pool is no reason to judge it otherwise.
            unjudged = entries.unjudged()
            notes = set(entries.workspace_notes().values_list("id", flat=True))
            sensitive = [row.pk for row in rows if _is_sensitive(row, is_note=row.pk in notes)]
            entries_add_privacy(unjudged.filter(id__in=sensitive))
            Embedding.objects.filter(entry__in=entries).delete()
            Embedding.objects.bulk_create(rows)
        with self._lock:
            self._load(entries)

    def _follow_to(self, head: int) -> bool:
        if head <= self._position:
            return False
        changes = _changes(self._position, head)
        for topic, field in ((Change.Topic.ENTRY, "ref__in"), (Change.Topic.POOL, "pool__in")):
            subjects = changes.filter(topic=topic).values("subject")
            self._load(Entry.objects.filter(Q((field, subjects))))
        if changes.filter(action=Change.Action.ERASED).exists():
            known = self.matrix.entry_ids() | self._waiting.keys()
            self._drop(known.difference(Entry.objects.values_list("id", flat=True)))
        self._position = head
        return True

    def _load(self, entries: EntryQuerySet) -> None:
        """Hold the stored vectors that still fit these entries, and note which need new ones."""
        stored = ("model", "digest", "context_digest", "paired", "passages")
        rows = entries.values_list(
            *("id", "kind", "timestamp", "digest", "trashed_at", *_CONTEXT),
            *(f"embedding__{field}" for field in stored),
            named=True,
        ).iterator(_LOAD_ROWS)
        while batch := list(islice(rows, _LOAD_ROWS)):
            held = {row.id: self._take_in(row) for row in batch}
            self.matrix.put(held, {row.id for row in batch if row.kind == Kind.FACT})

    def _take_in(self, row: Any) -> bytes:
        """Note what an entry waits for, and return its passages if they are of its present text."""
        fits = (row.embedding__model, row.embedding__digest) == (MODEL, row.digest)
        context = digest_of(*Context.of(row.pool__name, row.key, row.hints))
        turn = _Turn(row.kind == Kind.FACT, row.timestamp.timestamp())
        queue = None
        if row.trashed_at:
            fits = False
        elif not fits or row.embedding__context_digest != context:
            queue = self._waiting
        elif turn.is_fact and not row.embedding__paired:
            queue = self._unpaired
        # In before out, so that the backlog never seems empty between the two.
        if queue is not None:
            queue[row.id] = turn
        for other in (self._waiting, self._unpaired):
            if other is not queue:
                other.pop(row.id, None)
        return row.embedding__passages if fits else b""

    def _drop(self, entry_ids: set[int]) -> None:
        self.matrix.put(dict.fromkeys(entry_ids, b""))
        for entry_id in entry_ids:
            self._waiting.pop(entry_id, None)
            self._unpaired.pop(entry_id, None)


def _changes(after: int, up_to: int) -> QuerySet[Change]:
    return Change.objects.filter(id__gt=after, id__lte=up_to)


def _is_sensitive(embedding: Embedding, *, is_note: bool) -> bool:
    vectors = np.frombuffer(embedding.passages, PASSAGE)["vector"]
    return judges.is_personal(vectors) if is_note else judges.is_sensitive(vectors)


def _context_of(entry: Entry) -> Context:
    return Context.of(entry.pool.name, entry.key, entry.hints)


def _texts_of(entry: Entry) -> dict[int, str]:
    return _context_of(entry).passages(entry.content)  # type: ignore[attr-defined]
