"""Every passage's vector in memory. NumPy scans 45,000 in 5 ms, so there is no vector index."""

import threading
from base64 import b64decode, b64encode
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 384
# A passage as the database keeps it.
PASSAGE = np.dtype([("offset", "<i4"), ("vector", "<f2", DIMENSIONS)])

Vectors = NDArray[np.float32]
# For each fact's id, the ids and cosines of the nearest other facts, nearest first.
Neighbours = dict[int, dict[int, float]]


@dataclass(frozen=True)
class Similarities:
    """A question's cosine to each passage of every live entry, private ones included."""

    entry_ids: NDArray[np.int32]
    offsets: NDArray[np.int32]
    cosines: NDArray[np.float32]
    # Under this cosine, nearness is no reason to call a passage a match.
    floor: float
    # The question's vector, in the process that has the model.
    question: Vectors | None = None

    def best(self, limit: int, among: Collection[int] | None = None) -> dict[int, float]:
        """By id, the cosines of the nearest entries that have been embedded, nearest first."""
        cosines = self._by_entry_id
        ids = np.flatnonzero(np.isfinite(cosines))
        if among is not None:
            ids = ids[_rows_of(ids, among)]
        ids = _greatest(cosines, ids, limit)
        return dict(zip(ids.tolist(), cosines[ids].tolist(), strict=True))

    @cached_property
    def _by_entry_id(self) -> NDArray[np.float32]:
        """Each entry's greatest cosine. Indexing by id spares a sort."""
        cosines = np.full(self.entry_ids.max(initial=0) + 1, -np.inf, np.float32)
        np.maximum.at(cosines, self.entry_ids, self.cosines)
        return cosines

    def matching_offset(self, entry_id: int) -> int | None:
        """Where the entry's nearest passage starts, if that is near enough to be a match."""
        rows = np.flatnonzero((self.entry_ids == entry_id) & (self.cosines >= self.floor))
        return int(self.offsets[rows[self.cosines[rows].argmax()]]) if len(rows) else None

    def as_json(self) -> dict[str, Any]:
        return {
            "entryIds": _packed(self.entry_ids, "<i4"),
            "offsets": _packed(self.offsets, "<i4"),
            "cosines": _packed(self.cosines, "<f4"),
            "floor": self.floor,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Similarities":
        return cls(
            np.frombuffer(b64decode(data["entryIds"]), "<i4"),
            np.frombuffer(b64decode(data["offsets"]), "<i4"),
            np.frombuffer(b64decode(data["cosines"]), "<f4"),
            data["floor"],
        )


class Matrix:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entry_ids = np.empty(0, np.int32)
        self._offsets = np.empty(0, np.int32)
        self._vectors = np.empty((0, DIMENSIONS), np.float32)
        self._opens_fact = np.empty(0, np.bool_)
        self._columns: tuple[NDArray[Any], ...] = (
            self._entry_ids,
            self._offsets,
            self._vectors,
            self._opens_fact,
        )
        # Rises with every change, for caches.
        self.revision = 0

    def compare(self, question: Vectors, floor: float) -> Similarities:
        with self._lock:
            rows = self._entry_ids.copy(), self._offsets.copy(), self._vectors @ question
        return Similarities(*rows, floor, question)

    def nearest_facts(self, fact_ids: Collection[int], count: int) -> Neighbours:
        with self._lock:
            rows = self._fact_rows(fact_ids)
            facts = np.flatnonzero(self._opens_fact)
            ids, own_ids = self._entry_ids[facts], self._entry_ids[rows].tolist()
            cosines = self._vectors[rows] @ self._vectors.T
        nearest = {}
        for own, row in zip(own_ids, cosines[:, facts], strict=True):
            best = _greatest(row, np.flatnonzero(ids != own), count)
            nearest[own] = dict(zip(ids[best].tolist(), row[best].tolist(), strict=True))
        return nearest

    def entry_ids(self) -> set[int]:
        with self._lock:
            return set(self._entry_ids.tolist())

    def fact_vectors(self, fact_ids: Collection[int]) -> dict[int, Vectors]:
        """The vector of each fact's first passage, which for most is the only one."""
        with self._lock:
            rows = self._fact_rows(fact_ids)
            return dict(zip(self._entry_ids[rows].tolist(), self._vectors[rows], strict=True))

    def put(self, stored: Mapping[int, bytes], fact_ids: Collection[int] = ()) -> None:
        """Give each entry these passages in place of its own. Empty bytes remove it."""
        passages = np.frombuffer(b"".join(stored.values()), PASSAGE)
        counts = [len(data) // PASSAGE.itemsize for data in stored.values()]
        with self._lock:
            start = self._remove(_rows_of(self._entry_ids, stored))
            self._resize(start + len(passages))
            self._entry_ids[start:] = np.repeat(list(stored), counts)
            self._offsets[start:] = passages["offset"]
            self._vectors[start:] = passages["vector"]
            of_facts = np.repeat([pk in fact_ids for pk in stored], counts)
            self._opens_fact[start:] = np.logical_and(of_facts, passages["offset"] == 0)
            self.revision += 1

    def _fact_rows(self, fact_ids: Collection[int]) -> NDArray[np.intp]:
        rows = _rows_of(self._entry_ids, fact_ids)
        return rows[self._opens_fact[rows]]

    def _remove(self, rows: NDArray[np.intp]) -> int:
        """Fill the gaps with rows from the end, and return how many rows are left."""
        left = len(self._entry_ids) - len(rows)
        moved = np.setdiff1d(np.arange(left, len(self._entry_ids)), rows)
        for column in self._columns:
            column[rows[rows < left]] = column[moved]
        return left

    def _resize(self, rows: int) -> None:
        # In place, since a copy would double the memory. No view outlives the lock.
        for column in self._columns:
            column.resize((rows, *column.shape[1:]), refcheck=False)


def _greatest(cosines: NDArray[np.float32], rows: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """The best `count` of `rows`, in order. A whole sort would outlast the scan."""
    if count < len(rows):
        rows = rows[np.argpartition(-cosines[rows], count)[:count]]
    return rows[np.argsort(-cosines[rows], kind="stable")]


def _rows_of(column: NDArray[Any], entry_ids: Collection[int]) -> NDArray[np.intp]:
    wanted = np.fromiter(entry_ids, np.int32, len(entry_ids))
    # Ids are dense, so a table beats the sort that NumPy would choose for a few of them.
    return np.flatnonzero(np.isin(column, wanted, kind="table"))


def _packed(column: NDArray[Any], dtype: str) -> str:
    return b64encode(column.astype(dtype).tobytes()).decode()
