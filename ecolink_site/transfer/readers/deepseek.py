"""DeepSeek's account export: one conversations.json, or a file a chat in chat_sessions/."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from artifacts.deepseek import Answer, Chat, Problem, decode_export, suggest_name
from ecolink_site.transfer.files import File, Loader
from ecolink_site.transfer.records import (
    EntryRecord,
    MessageRecord,
    Records,
    TextRecord,
    brief,
    derived_id,
    is_usable_time,
)
from ecolink_site.transfer.report import Count, Report
from memories.models import UNDATED, Kind
from memories.tags import parse_tags
from memories.text import MAX_NAME_CHARS

_OLDER_LAYOUT = "conversations.json"
_INDEX = "chat_session_index.json"
_CHATS = "chat_sessions"


def recognises(document: Any) -> bool:
    chats = document if isinstance(document, list) else [document]
    return any(
        isinstance(chat, dict)
        and "id" in chat
        and (isinstance(chat.get("mapping"), dict) or isinstance(chat.get("messages"), list))
        for chat in chats
    )


def is_export(files: list[File]) -> bool:
    return any(str(file.path) == _INDEX or _holds_chats(file) for file in files)


def chat_files(files: list[File], loader: Loader) -> list[File]:
    """The files that hold chats, with a note for each chat that only the index has."""
    found = [file for file in files if _holds_chats(file)]
    present = {file.path.stem for file in found}
    for index in (file for file in files if str(file.path) == _INDEX):
        listed = loader.json(index)
        for chat in listed if isinstance(listed, list) else []:
            if isinstance(chat, dict) and str(chat.get("id")) not in present:
                loader.report.leave_out(
                    _("The chat “%(name)s” is in the index, but its file is missing."),
                    name=brief(str(chat.get("title") or chat.get("id"))),
                )
    return found


def _holds_chats(file: File) -> bool:
    in_folder = str(file.path.parent) == _CHATS and file.path.suffix == ".json"
    return in_folder or str(file.path) == _OLDER_LAYOUT


def read(documents: Iterable[tuple[File, Any]], report: Report, *, answers: bool) -> Records:
    messages: list[MessageRecord] = []
    entries: dict[tuple[str, str], EntryRecord] = {}
    complete, incomplete, unchecked = 0, 0, False
    for chat in _chats(documents, report):
        messages += _tagged_messages(chat)
        whole = [answer for answer in chat.answers if answer.complete]
        if answers:
            entries |= {(chat.id, str(answer.id)): _artifact(chat, answer) for answer in whole}
        complete += len(whole)
        incomplete += len(chat.answers) - len(whole)
        unchecked |= not chat.has_statuses
    if incomplete:
        report.note(_("Incomplete answers, which were passed over: %(count)d."), count=incomplete)
    if unchecked:
        report.note(_("This older layout does not show whether an answer was cut off."))
    if complete and not answers:
        report.note(
            _("Complete answers, saved only on request (“--answers”): %(count)d."),
            count=complete,
        )
    # In the order in which they were said, so that a fact's versions tell its story.
    messages.sort(key=lambda message: message.timestamp)
    return Records(list(entries.values()), messages=messages)


def _chats(documents: Iterable[tuple[File, Any]], report: Report) -> Iterator[Chat]:
    for file, document in documents:
        for number, chat in enumerate(decode_export(document), start=1):
            if chat.problem == Problem.UNKNOWN_FORMAT or not chat.id:
                report.leave_out(
                    _("%(file)s: chat %(number)d is in an unknown format, and was left out."),
                    file=file.path,
                    number=number,
                )
            else:
                report.count(Count.CHATS)
                yield chat


def _tagged_messages(chat: Chat) -> Iterator[MessageRecord]:
    # An answer without a time is no older than the one before it.
    said_at = UNDATED
    for answer in chat.branch:
        said_at = max(said_at, _time(answer))
        if parse_tags(answer.received):
            yield MessageRecord(str(answer.id), answer.received, chat.id, chat.title, said_at)


def _artifact(chat: Chat, answer: Answer) -> EntryRecord:
    said_at = _time(answer)
    day = "" if said_at == UNDATED else f"{timezone.localtime(said_at):%Y-%m-%d}"
    parts = (suggest_name(answer.received, chat.title), day, f"#{answer.id}")
    return EntryRecord(
        derived_id("deepseek answer", chat.id, str(answer.id)),
        [TextRecord(answer.received, said_at, origin=chat.id[:MAX_NAME_CHARS])],
        " ".join(filter(None, parts)),
        kind=Kind.ARTIFACT,
    )


def _time(answer: Answer) -> datetime:
    return answer.time if answer.time and is_usable_time(answer.time) else UNDATED
