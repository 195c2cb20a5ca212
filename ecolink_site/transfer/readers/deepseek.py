"""DeepSeek's account export: one conversations.json, or a file a chat in chat_sessions/."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from artifacts.deepseek import Answer, Chat, Problem, decode_export, suggest_name
from ecolink_site.transfer.files import File
from memories.harvest.privacy import answer_is_private, is_private
from memories.harvest.tags import parse_tags
from memories.models import UNDATED, Kind
from memories.services.importing.records import (
    CitationRecord,
    EntryRecord,
    MessageRecord,
    Records,
    TextRecord,
    brief,
    derived_id,
    is_usable_time,
)
from memories.services.importing.report import Count, Format, Report
from memories.text import MAX_NAME_CHARS, digest_of, storable_name

ACCOUNT_FILE = "user.json"
_INDEX = "chat_session_index.json"
_CHATS = "chat_sessions"
# ChatGPT's export, among others, has the same outline but neither of these.
_MESSAGE_MARKS = {"fragments", "inserted_at"}


def recognises(file: File, document: Any) -> bool:
    if file.path.name == _INDEX or file.path.parent.name == _CHATS:
        return True
    chats = document if isinstance(document, list) else [document]
    return any(
        isinstance(message, dict) and message.keys() & _MESSAGE_MARKS
        for chat in chats
        for message in _messages(chat)
    )


def _messages(chat: Any) -> list[Any]:
    match chat:
        case {"id": _id, "mapping": dict(nodes)}:
            return [node.get("message") for node in nodes.values() if isinstance(node, dict)]
        case {"id": _id, "messages": list(messages)}:
            return messages
    return []


class Chats:
    """Gathers the chats of an import's files, keeping only what will be stored."""

    def __init__(self, report: Report, *, answers: bool) -> None:
        self.report, self.saves_answers = report, answers
        self.messages: list[MessageRecord] = []
        self.artifacts: dict[tuple[str, str], EntryRecord] = {}
        self.indexed: dict[str, str] = {}
        self.found: set[str] = set()
        self.complete = self.incomplete = 0
        self.has_statuses = True

    def add(self, file: File, document: Any) -> None:
        self.report.formats.add(Format.DEEPSEEK)
        if file.path.name == _INDEX:
            for chat in document if isinstance(document, list) else []:
                if isinstance(chat, dict):
                    self.indexed[str(chat.get("id"))] = str(chat.get("title") or chat.get("id"))
            return
        self.found.add(file.path.stem)
        for number, chat in enumerate(decode_export(document), start=1):
            if chat.problem == Problem.UNKNOWN_FORMAT or not chat.id:
                self.report.leave_out(
                    _("%(file)s: chat %(number)d is in an unknown format, and was left out."),
                    file=file,
                    number=number,
                )
            else:
                self._add_chat(chat)

    def _add_chat(self, chat: Chat) -> None:
        self.report.count(Count.CHATS)
        self.found.add(chat.id)
        self.messages += _tagged_messages(chat)
        whole = [answer for answer in chat.answers if answer.complete]
        if self.saves_answers:
            self.artifacts |= {(chat.id, str(one.id)): _artifact(chat, one) for one in whole}
        self.complete += len(whole)
        self.incomplete += len(chat.answers) - len(whole)
        self.has_statuses &= chat.has_statuses

    def records(self) -> Records:
        report = self.report
        for chat_id, title in self.indexed.items():
            if chat_id not in self.found:
                report.leave_out(
                    _("The chat “%(name)s” is in the index, but no file of it could be read."),
                    name=brief(title),
                )
        if count := self.incomplete:
            report.note(_("Incomplete answers, which were passed over: %(count)d."), count=count)
        if not self.has_statuses:
            report.note(_("This older layout does not show whether an answer was cut off."))
        if self.complete and not self.saves_answers:
            report.note(
                _("Complete answers, saved only on request (“--answers”): %(count)d."),
                count=self.complete,
            )
        # In the order in which they were said, so that a fact's versions tell its story.
        self.messages.sort(key=lambda message: message.timestamp)
        return Records(list(self.artifacts.values()), messages=self.messages)


def _tagged_messages(chat: Chat) -> Iterator[MessageRecord]:
    # An answer without a time is no older than the one before it.
    said_at = UNDATED
    for answer in chat.branch:
        said_at = max(said_at, _time(answer))
        if tags := parse_tags(answer.received):
            yield MessageRecord(str(answer.id), tags, chat.id, chat.title, said_at)


def _artifact(chat: Chat, answer: Answer) -> EntryRecord:
    said_at = _time(answer)
    day = "" if said_at == UNDATED else f"{timezone.localtime(said_at):%Y-%m-%d}"
    # Models are shown the name, and must never learn a chat's title. Hints are only searched.
    parts = (suggest_name(answer.received), day, f"#{answer.id}")
    name = " ".join(filter(None, parts))
    sources = tuple(CitationRecord(**source) for source in answer.sources)
    tags = parse_tags(answer.received)
    says_private = any(tag.private or is_private(tag.key, tag.content) for tag in tags)
    return EntryRecord(
        derived_id("deepseek answer", chat.id, str(answer.id)),
        [TextRecord(answer.received, said_at, origin=chat.id[:MAX_NAME_CHARS], sources=sources)],
        name,
        kind=Kind.ARTIFACT,
        private=says_private or answer_is_private(f"{chat.title} {name}", answer.received),
        hints=storable_name(chat.title),
        conversation=chat.id,
        statements=tuple((tag.key, digest_of(tag.content)) for tag in tags),
    )


def _time(answer: Answer) -> datetime:
    return answer.time if answer.time and is_usable_time(answer.time) else UNDATED
