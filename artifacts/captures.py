"""What the extension saw on the site: decoding it, harvesting it, and finding an answer in it."""

from datetime import datetime

from artifacts.deepseek import (
    Answer,
    Chat,
    Problem,
    answers_showing,
    decode_history,
    decode_stream,
)
from memories.database.transactions import wait_for_records
from memories.harvest.clock import site_time, stream_time
from memories.harvest.rules import Status, harvest_exclude, harvest_tags, was_harvested
from memories.harvest.tags import parse_tags
from memories.harvest.undo import harvest_withdraw
from memories.models import Entry, Source
from memories.queries.pools import chat_pool_id
from memories.services.entries import Provenance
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
    kind: str, chat: Chat, conversation: str, captured_at: datetime | None, *, continued: bool
) -> list[Entry]:
    """Apply the tags of a capture, and return the facts that it added or changed."""
    written: dict[int, Entry] = {}
    for answer in chat.answers if kind == PAGE else chat.branch:
        if kind == HISTORY:
            said_at = site_time(answer.time)
        else:
            said_at = stream_time(answer.time, captured_at, continued=continued)
        tags = parse_tags(answer.received)
        if tags and kind == STREAM:
            # A tag may correct what its message was sent, and that record may still be waiting.
            wait_for_records()
        outcomes = harvest_tags(
            tags,
            message_id=_message_id(answer),
            pool_id=chat_pool_id(conversation),
            pool_name=chat.title,
            by=Provenance(Source.WEB, conversation, said_at),
            add_only=kind == PAGE,
        )
        for status, fact, _suggestion in outcomes:
            if fact and status in (Status.ADDED, Status.UPDATED):
                written[fact.id] = fact
    return list(written.values())


def capture_withhold(raw: str, conversation: str) -> None:
    """Never harvest the answer whose stream begins with `raw`."""
    (answer,) = decode_stream(raw).answers
    if answer.id is not None:
        harvest_exclude(conversation, str(answer.id))


def capture_replace(chat: Chat, conversation: str, discarded: int) -> None:
    """Take back an answer's facts, if the site has really begun another in its place."""
    if any(answer.accepted and answer.id != discarded for answer in chat.answers):
        harvest_withdraw(conversation, [str(discarded)])


def _message_id(answer: Answer) -> str:
    return digest_of(ascii(answer.received)) if answer.id is None else str(answer.id)


def capture_match(chat: Chat, page_text: str, hint: int | None) -> Answer | Problem:
    """The complete answer that a page shows, or why there is none. `hint` only settles a tie."""
    shown = answers_showing(page_text, chat.answers)
    shown = [answer for answer in shown if hint and answer.id == hint] or shown
    if len(shown) > 1:
        return Problem.AMBIGUOUS
    if not shown:
        # A history has none of the text of an answer that is being written.
        is_writing = any(
            answer.problem is Problem.UNFINISHED and (hint is None or hint == answer.id)
            for answer in chat.answers
        )
        return chat.problem or (Problem.UNFINISHED if is_writing else Problem.NO_MATCH)
    return shown[0].problem or shown[0]
