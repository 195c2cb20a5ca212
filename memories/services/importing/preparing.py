"""Making records storable, with a note for every change, and judging their privacy.

This is an import's slow work. It needs no database, and so keeps no writer waiting.
"""

from django.utils import timezone
from django.utils.translation import gettext as _

from memories.errors import Refusal
from memories.models import Entry, Kind, Policy, Pool, Source, Suggestion
from memories.services.importing.records import (
    ClassificationRecord,
    EntryRecord,
    Records,
    SuggestionRecord,
    brief,
)
from memories.services.importing.report import Progress, Report
from memories.services.judging import judge
from memories.text import MAX_NAME_CHARS, check_content, digest_of, storable_name


def prepare(records: Records, report: Report, progress: Progress) -> None:
    records.entries = [entry for entry in records.entries if _repair_entry(entry, report)]
    records.suggestions = [one for one in records.suggestions if _repair_suggestion(one, report)]
    records.rename_pools(_storable_pool_id)
    for pool in records.pools:
        pool.name = _repair_name(pool.name, report)
    pools = {pool.id: Pool(pool.id, kind=pool.kind, private=pool.private) for pool in records.pools}
    for done, entry in enumerate(records.entries, start=1):
        if entry.policy != Policy.MANUAL and not entry.classifications:
            change = ClassificationRecord(entry.policy, Source.IMPORT, timezone.now())
            entry.classifications = (change,)
        if entry.private is None:
            _judge(entry, pools.get(entry.pool) or Pool(entry.pool, kind=Pool.Kind.CHAT))
        progress(_("Checking privacy"), done, len(records.entries))


def _judge(record: EntryRecord, pool: Pool) -> None:
    entry = Entry(pool=pool, kind=record.kind, key=record.key, policy=record.policy)
    judge(entry, record.current.content, record.versions[0].source)
    record.private, record.privacy_chosen = entry.private, entry.privacy_chosen


def _storable_pool_id(pool_id: str) -> str:
    # A digest rather than a cut, which could join two pools.
    return pool_id if pool_id and storable_name(pool_id) == pool_id else digest_of(pool_id)


def _repair_entry(entry: EntryRecord, report: Report) -> bool:
    name = str(entry)
    entry.versions = [text for text in entry.versions if _is_storable(text.content, name, report)]
    if not entry.versions:
        return False
    entry.key = _repair_name(entry.key or "", report) or None
    if entry.kind == Kind.ARTIFACT and not entry.key:
        entry.key = storable_name(brief(entry.current.content)) or str(entry.id)
        report.note(_("An artifact without a name is now called “%(name)s”."), name=entry.key)
    return True


def _repair_suggestion(suggestion: SuggestionRecord, report: Report) -> bool:
    if suggestion.status != Suggestion.Status.WAITING:
        suggestion.key = suggestion.content = suggestion.hints = ""
        return True
    suggestion.key = _repair_name(suggestion.key, report)
    name = brief(suggestion.key or suggestion.content) or str(suggestion.id)
    return _is_storable(suggestion.content, name, report)


def _repair_name(name: str, report: Report) -> str:
    repaired = storable_name(name)
    if repaired != name.strip():
        report.note(
            _("The name “%(name)s” was made one line of at most %(limit)d characters."),
            name=brief(repaired),
            limit=MAX_NAME_CHARS,
        )
    return repaired


def _is_storable(content: str, name: str, report: Report) -> bool:
    try:
        check_content(content)
    except Refusal as refusal:
        report.leave_out(
            _("A text of “%(name)s” was left out. %(reason)s"), name=name, reason=refusal
        )
        return False
    return True
