"""What the extension saw on the site: decoding it, harvesting it, and finding an answer in it."""

from datetime import datetime

from django.utils import timezone

from artifacts.deepseek import (
    Answer,
    Chat,
    Problem,
    answers_showing,
    decode_history,
    decode_stream,
)
from memories.models import UNDATED, Entry, Source
from memories.queries.pools import chat_pool_id
from memories.services.entries import Provenance
from memories.services.harvest import Status, harvest_message, was_harvested
from memories.text import digest_of

STREAM, HISTORY, PAGE = "stream", "history", "page"


def capture_decode(kind: str, raw: str) -> Chat:
    if kind == PAGE:
        return Chat(answers=[Answer(None, received=raw, problem=Problem.PAGE_TEXT)])
    return decode_stream(raw) if kind == STREAM else decode_history(raw)


def may_harvest(kind: str, conversation: str, path: str, hint: int | None) -> bool:
    """`path` is the page's, and `hint` the id that the page gives the answer."""
    # A shared page is somebody else's chat.
    if path.startswith("/share/"):
        return False
    # A page has lost the Markdown of its tags, which would make them pass for new ones.
    return kind != PAGE or hint is None or not was_harvested(conversation, str(hint))


def capture_harvest(
    kind: str, chat: Chat, conversation: str, captured_at: datetime | None
) -> list[Entry]:
    """Apply the tags of a capture, and return the facts that it added or changed."""
    written: dict[int, Entry] = {}
    for answer in chat.answers if kind == PAGE else chat.branch:
        outcomes = harvest_message(
            answer.received,
            message_id=_message_id(answer),
            pool_id=chat_pool_id(conversation),
            pool_name=chat.title,
            by=Provenance(Source.WEB, conversation, _said_at(kind, answer, captured_at)),
            add_only=kind == PAGE,
        )
        for status, fact, _suggestion in outcomes:
            if fact and status in (Status.ADDED, Status.UPDATED):
                written[fact.id] = fact
    return list(written.values())


def _message_id(answer: Answer) -> str:
    return digest_of(ascii(answer.received)) if answer.id is None else str(answer.id)


def _said_at(kind: str, answer: Answer, captured_at: datetime | None) -> datetime:
    if kind == HISTORY:
        # A message of unknown age is older than every change.
        return answer.time or UNDATED
    # A continued answer is older than its stream, and a site's fast clock must not outrun an edit.
    return min(filter(None, (captured_at, answer.time)), default=timezone.now())


def capture_match(chat: Chat, page_text: str, hint: int | None) -> Answer | Problem:
    """The complete answer that a page shows, or why there is none. `hint` only settles a tie."""
    shown = answers_showing(page_text, chat.answers)
    shown = [answer for answer in shown if hint and answer.id == hint] or shown
    if len(shown) > 1:
        return Problem.AMBIGUOUS
    if not shown:
        return chat.problem or Problem.NO_MATCH
    return shown[0].problem or shown[0]
