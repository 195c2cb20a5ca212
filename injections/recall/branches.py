"""What the model has already been told on one branch of a chat."""

from collections import defaultdict
from typing import NamedTuple

from injections.models import Conversation, Recall

# The parent of a chat's first message.
ROOT = ""
# The parent of an edited message that Ecolink never saw. No answer has this id.
_UNKNOWN = "?"
_FIRST_MESSAGE = "1"


class Told(NamedTuple):
    # An entry's id with a version number: a corrected fact is news again.
    texts: set[tuple[int, int]]
    instructed: bool


class _Message(NamedTuple):
    id: int
    parent_message: str
    request_message: str
    response_message: str
    instructed: bool


class Branches:
    def __init__(self, conversation: Conversation) -> None:
        sent = Recall.objects.filter(conversation=conversation).exclude(response_message="")
        rows = sent.order_by("id").values_list(*_Message._fields)
        self._messages = [_Message(*row) for row in rows]

    def latest_answer(self) -> str:
        return self._messages[-1].response_message if self._messages else ROOT

    def parent_of(self, request_message: str) -> str:
        for message in self._messages:
            if message.request_message == request_message:
                return message.parent_message
        return ROOT if request_message == _FIRST_MESSAGE else _UNKNOWN

    def told_up_to(self, answer: str) -> Told:
        """The trail ends at a message that Ecolink did not see: better to repeat than to omit."""
        by_answer = defaultdict(list)
        for message in self._messages:
            by_answer[message.response_message].append(message)
        trail = []
        while messages := by_answer.pop(answer, None):
            trail += messages
            answer = messages[0].parent_message
        texts = Recall.texts.through.objects.filter(recall__in=[message.id for message in trail])
        return Told(
            set(texts.values_list("version__entry", "version__number")),
            any(message.instructed for message in trail),
        )
