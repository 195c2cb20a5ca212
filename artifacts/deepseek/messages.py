"""An answer, and the one test of whether it is complete."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from artifacts.deepseek.citations import Citation, read_citations
from artifacts.deepseek.values import MessageId, as_dict, as_id, as_text, as_time

_NOT_ANSWER_TEXT = (
    "THINK",
    "SEARCH",
    "TOOL_SEARCH",
    "TOOL_OPEN",
    "TOOL_FIND",
    "TOOL_IMAGE_SEARCH",
    "READ_LINK",
    "PARTIAL_FILE_READ",
    "TIP",
    "CONTENT_RISK",
    "REQUEST",
    "FILE",
)


class Problem(TextChoices):
    TRUNCATED = "truncated", _("The connection ended before the answer did.")
    UNFINISHED = "unfinished", _("The answer is still being written.")
    STOPPED = "stopped", _("The answer was stopped part-way. Continue it, then save it.")
    FILTERED = "filtered", _("DeepSeek withdrew this answer.")
    FAILED = "failed", _("DeepSeek reported an error instead of finishing this answer.")
    EMPTY = "empty", _("The answer has no text.")
    UNKNOWN_FORMAT = "unknown_format", _("DeepSeek sent a format that Ecolink does not know.")
    REFUSED = "refused", _("DeepSeek refused the request. Check that you are signed in.")
    NOTHING_READ = "nothing_read", _("DeepSeek sent no messages for this chat. Try again.")
    PAGE_TEXT = "page_text", _("This is the page's text, which may differ from the original.")
    NO_MATCH = "no_match", _("No answer in this chat has that text. Choose one and check it.")
    AMBIGUOUS = "ambiguous", _("Several answers look like this one. Choose one and check it.")


_STATUSES = {
    "FINISHED": None,
    "WIP": Problem.UNFINISHED,
    "AUTO_CONTINUE": Problem.UNFINISHED,
    "INCOMPLETE": Problem.STOPPED,
    "CONTENT_FILTER": Problem.FILTERED,
    "CONTEXT_LENGTH_EXCEEDED": Problem.FAILED,
    "TIMEOUT": Problem.FAILED,
    "FAILED": Problem.FAILED,
}


@dataclass(frozen=True)
class Answer:
    id: MessageId | None
    # As much as arrived. Only for telling which answer a page shows: `text` is the answer.
    received: str = ""
    problem: Problem | None = None
    parent_id: MessageId | None = None
    time: datetime | None = None
    # On the branch that the chat shows.
    current: bool = True
    # Whether the site kept the user's message and began this answer to it.
    accepted: bool = False
    sources: list[Citation] = field(default_factory=list, compare=False)

    @property
    def complete(self) -> bool:
        return self.problem is None

    @property
    def text(self) -> str | None:
        return self.received if self.complete else None


@dataclass(frozen=True)
class Chat:
    id: str = ""
    title: str = ""
    # Of every branch, in the order of the source.
    answers: list[Answer] = field(default_factory=list)
    # The complete answers of the visible branch, oldest first: the ones to harvest.
    branch: list[Answer] = field(default_factory=list)
    # Why nothing could be read.
    problem: Problem | None = None
    # False for the older export, in which an answer that was cut off looks complete.
    has_statuses: bool = True


def read_answer(message: dict[str, Any], message_id: Any, *, current: bool = True) -> Answer:
    text, problem = _read_text(message)
    status = _STATUSES.get(as_text(message.get("status")), Problem.UNKNOWN_FORMAT)
    if problem is not Problem.FILTERED:
        problem = status or problem
    return Answer(
        as_id(message_id),
        received=text,
        problem=problem,
        parent_id=as_id(message.get("parent_id")),
        time=as_time(message.get("inserted_at")),
        current=current,
        accepted=True,
        sources=read_citations(message, text),
    )


def _read_text(message: dict[str, Any]) -> tuple[str, Problem | None]:
    fragments = message.get("fragments") or [
        {"type": "RESPONSE", "content": message.get("content")}
    ]
    if not isinstance(fragments, list):
        return "", Problem.UNKNOWN_FORMAT
    pieces, problem = [], None
    for fragment in fragments:
        if not isinstance(fragment, dict):
            return "", Problem.UNKNOWN_FORMAT
        kind, content = fragment.get("type"), fragment.get("content")
        if kind == "TEMPLATE_RESPONSE":
            return "", Problem.FILTERED
        if kind == "RESPONSE" and isinstance(content, str):
            pieces.append(content)
        elif content and kind not in _NOT_ANSWER_TEXT:
            problem = Problem.UNKNOWN_FORMAT
    # JSON may cut a character in two, between the halves of its surrogate pair.
    text = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return text, problem or (None if text.strip() else Problem.EMPTY)


def is_refusal(reply: Any) -> bool:
    """Failures arrive as HTTP 200, with a code in the envelope."""
    return bool(as_dict(reply).get("code") or as_dict(as_dict(reply).get("data")).get("biz_code"))
