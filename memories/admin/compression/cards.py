"""A merge as the user sees it: its facts side by side, with what differs marked."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Left
from django.utils.html import format_html, format_html_join
from rapidfuzz.distance import LCSseq

from memories.admin.cells import pool_label
from memories.compression.comparing import MAX_COMPARED_CHARS, Caution, split_keeping_spaces
from memories.compression.proposals import unchanged
from memories.models import UNDATED, Merge, MergeMember, Pool, Version


class Line(NamedTuple):
    entry_id: int
    key: str | None
    pool: str
    written: datetime | None
    changed: bool
    is_kept_text: bool
    text: str


class Card(NamedTuple):
    merge: Merge
    lines: list[Line]
    hidden: int
    text: str
    cautions: list[Caution]
    outdated: bool

    @property
    def result(self) -> Line:
        return self.lines[0]


def cards_of(merges: QuerySet[Merge], *, lines: int) -> list[Card]:
    """Show at most `lines` facts of each merge, beginning with the one that stays."""
    shown = list(merges.defer("content").annotate(text=Left("content", MAX_COMPARED_CHARS + 1)))
    members = MergeMember.objects.filter(merge__in=[merge.id for merge in shown])
    then = Version.objects.filter(entry=OuterRef("entry"), number=OuterRef("number"))
    rows = defaultdict(list)
    for row in members.order_by("id").values(
        "merge_id",
        "entry_id",
        changed=~unchanged(),
        key=F("entry__key"),
        pool_now=F("entry__pool_id"),
        pool_name=F("entry__pool__name"),
        pool_kind=F("entry__pool__kind"),
        timestamp=Subquery(then.values("timestamp")),
        text=Left(Subquery(then.values("content")), MAX_COMPARED_CHARS + 1),
    ):
        rows[row["merge_id"]].append(dict(row))
    # A merge has no rows if one of its facts was erased a moment ago.
    return [_card(merge, merge.text, rows[merge.id], lines) for merge in shown if rows[merge.id]]


def _card(merge: Merge, text: str, rows: list[dict[str, Any]], limit: int) -> Card:
    waiting = merge.status == Merge.Status.PROPOSED
    shown = sorted(rows, key=lambda row: (row["entry_id"] != merge.result_id, not row["changed"]))
    result = _marked(text, {row["text"] for row in rows})
    lines = [
        Line(
            entry_id=row["entry_id"],
            key=row["key"],
            pool=pool_label(Pool(id=row["pool_now"], name=row["pool_name"], kind=row["pool_kind"])),
            written=None if row["timestamp"] == UNDATED else row["timestamp"],
            changed=waiting and row["changed"],
            is_kept_text=row["text"] == text,
            text=result if row["text"] == text else _marked(row["text"], [text]),
        )
        for row in shown[:limit]
    ]
    cautions = [Caution(caution) for caution in merge.cautions.split()]
    outdated = waiting and any(row["changed"] for row in rows)
    return Card(merge, lines, len(rows) - len(lines), result, cautions, outdated)


def _marked(text: str, others: Iterable[str]) -> str:
    """`text` as a template shows it, with the words marked that any of `others` lacks."""
    if len(text) > MAX_COMPARED_CHARS:
        return f"{text[:300]}…"
    pieces = split_keeping_spaces(text)
    lacking = {
        edit.src_pos
        for other in others
        if other != text
        for edit in LCSseq.editops(pieces, split_keeping_spaces(other))
        if edit.tag == "delete"
    }
    runs = groupby(enumerate(pieces), key=lambda placed: placed[0] in lacking)
    parts = (("".join(piece for _place, piece in run), marked) for marked, run in runs)
    shown = (format_html("<mark>{}</mark>", part) if marked else part for part, marked in parts)
    return format_html_join("", "{}", zip(shown))
