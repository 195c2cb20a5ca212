"""Making records storable, with a note for every change."""

from django.utils.translation import gettext as _

from ecolink_site.transfer.records import EntryRecord, Records, SuggestionRecord, brief
from ecolink_site.transfer.report import Report
from memories.errors import Refusal
from memories.models import Kind, Suggestion
from memories.text import MAX_NAME_CHARS, check_content, digest_of, storable_name


def repair(records: Records, report: Report) -> None:
    records.entries = [entry for entry in records.entries if _repair_entry(entry, report)]
    records.suggestions = [one for one in records.suggestions if _repair_suggestion(one, report)]
    for pool in records.pools:
        pool.id, pool.name = storable_pool_id(pool.id), _repair_name(pool.name, report)
        pool.merged_into = pool.merged_into and storable_pool_id(pool.merged_into)
    for tombstone in records.tombstones:
        tombstone.pool = tombstone.pool and storable_pool_id(tombstone.pool)


def storable_pool_id(pool_id: str) -> str:
    # A digest rather than a cut, which could join two pools.
    return pool_id if pool_id and storable_name(pool_id) == pool_id else digest_of(pool_id)


def _repair_entry(entry: EntryRecord, report: Report) -> bool:
    name = str(entry)
    entry.versions = [text for text in entry.versions if _is_storable(text.content, name, report)]
    if not entry.versions:
        return False
    entry.pool = storable_pool_id(entry.pool)
    entry.key = _repair_name(entry.key or "", report) or None
    if entry.kind == Kind.ARTIFACT and not entry.key:
        entry.key = storable_name(brief(entry.current.content)) or str(entry.id)
        report.note(_("An artifact without a name is now called “%(name)s”."), name=entry.key)
    return True


def _repair_suggestion(suggestion: SuggestionRecord, report: Report) -> bool:
    suggestion.pool = storable_pool_id(suggestion.pool)
    if suggestion.status != Suggestion.Status.WAITING:
        suggestion.key = suggestion.content = ""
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
