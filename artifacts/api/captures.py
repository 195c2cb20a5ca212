import re
from typing import Any, ClassVar, TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from artifacts import captures
from artifacts.chips import Chip, chips_of
from artifacts.deepseek import Answer, Citation, Problem, suggest_name
from memories.api.base import ApiView, body_of, schema_of
from memories.api.fields import Flag, Text
from memories.harvest.tags import WRAPPER, decode_entities
from memories.harvest.undo import harvest_undo
from memories.queries.rows import Row, iso_time, row_of

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class Capture(serializers.Serializer[Any]):
    kind = serializers.ChoiceField([captures.STREAM, captures.HISTORY, captures.PAGE])
    conversation = Text()
    raw = Text(allow_blank=True, help_text="A response body, or a page's text. Never stored.")
    pageText = Text(default=None, allow_null=True, allow_blank=True)
    pageMessageId = serializers.IntegerField(
        default=None, allow_null=True, help_text="The id that the page gives the answer. A hint."
    )
    capturedAt = serializers.DateTimeField(
        default=None, allow_null=True, help_text="When the stream began or the page was read."
    )
    continued = Flag(default=False, help_text="The stream goes on with an earlier answer.")
    harvest = Flag(default=True)
    path = Text(default="", allow_blank=True, help_text="The page's. `/share/` gives no facts.")
    replaces = serializers.IntegerField(
        default=None,
        allow_null=True,
        help_text="The answer that a stream's takes the place of. Its facts are taken back.",
    )


class Withheld(serializers.Serializer[Any]):
    conversation = Text()
    raw = Text(help_text="A stream, or only its first event.")


class Undo(serializers.Serializer[Any]):
    conversation = Text()
    ref = Text()
    version = Text()


class ProblemRow(TypedDict):
    code: str
    message: str


class AnswerRow(TypedDict):
    messageId: int | str | None
    parentId: int | str | None
    accepted: bool
    complete: bool
    text: str | None
    problem: ProblemRow | None
    name: str
    sources: list[Citation]
    current: bool
    timestamp: str | None
    tags: list[Chip]
    wrappers: list[str]


class CaptureReply(TypedDict):
    answers: list[AnswerRow]
    harvested: list[Row]
    match: AnswerRow | None
    problem: ProblemRow | None


class CapturesView(ApiView):
    open_to_extension: ClassVar = {"POST"}

    @extend_schema(request=Capture, responses=schema_of(CaptureReply))
    def post(self, request: Request) -> Response:
        """Decode a stream, a history or a page's text, and harvest its memory tags."""
        asked = body_of(request, Capture)
        kind, conversation, page_text = asked["kind"], asked["conversation"], asked["pageText"]
        is_page, hint = kind == captures.PAGE, asked["pageMessageId"]
        chat = captures.capture_decode(kind, asked["raw"] or (is_page and page_text) or "")
        if kind == captures.STREAM and asked["replaces"] is not None:
            captures.capture_replace(chat, conversation, asked["replaces"])
        harvested = []
        if asked["harvest"] and captures.may_harvest(kind, conversation, asked["path"], hint):
            harvested = captures.capture_harvest(
                kind, chat, conversation, asked["capturedAt"], continued=asked["continued"]
            )

        rows = {
            answer: _answer_row(answer, chat.title, conversation, rendered=is_page)
            for answer in chat.answers
        }
        found: Answer | Problem | None = chat.problem
        if page_text is not None:
            found = captures.capture_match(chat, page_text, hint)
        return Response(
            CaptureReply(
                answers=list(rows.values()),
                harvested=[row_of(fact) for fact in harvested],
                match=rows[found] if isinstance(found, Answer) else None,
                problem=_problem_row(found) if isinstance(found, Problem) else None,
            )
        )


class WithholdView(ApiView):
    open_to_extension: ClassVar = {"POST"}

    @extend_schema(request=Withheld, responses={204: None})
    def post(self, request: Request) -> Response:
        """Keep an answer's tags out for good, also when it returns in a history or an export."""
        captures.capture_withhold(**body_of(request, Withheld))
        return Response(status=status.HTTP_204_NO_CONTENT)


class UndoView(ApiView):
    open_to_extension: ClassVar = {"POST"}

    @extend_schema(request=Undo, responses={204: None})
    def post(self, request: Request) -> Response:
        """Take back a fact's latest text, if this conversation's harvest wrote it."""
        asked = body_of(request, Undo)
        harvest_undo(asked["ref"], asked["version"], asked["conversation"])
        return Response(status=status.HTTP_204_NO_CONTENT)


def _answer_row(answer: Answer, title: str, conversation: str, *, rendered: bool) -> AnswerRow:
    tagged = answer.received if answer.problem in (None, Problem.PAGE_TEXT) else ""
    return AnswerRow(
        messageId=answer.id,
        parentId=answer.parent_id,
        accepted=answer.accepted,
        complete=answer.complete,
        # JSON in UTF-8 cannot carry half of a character.
        text=answer.text and _HALF_CHARACTER.sub("\ufffd", answer.text),
        problem=_problem_row(answer.problem) if answer.problem else None,
        name=suggest_name(answer.text, title) if answer.text else "",
        sources=answer.sources,
        current=answer.current,
        timestamp=iso_time(answer.time) if answer.time else None,
        tags=chips_of(tagged, conversation, rendered=rendered),
        wrappers=sorted({decode_entities(wrapper) for wrapper in WRAPPER.findall(tagged)}),
    )


def _problem_row(problem: Problem) -> ProblemRow:
    return ProblemRow(code=problem.value, message=str(problem.label))
