"""What the model has already been told on one branch of a chat."""

from collections import defaultdict
from typing import NamedTuple

from injections.models import Conversation, Recall

# The parent of a chat's first message.
ROOT = ""
# The site numbers a chat's messages from 1.
_FIRST_MESSAGE, FIRST_ANSWER = "1", "2"
# The parent of an edited message that Ecolink never saw. No answer has this id.
_UNKNOWN = "?"


class Told(NamedTuple):
    # An entry's id with a version number: a corrected fact is news again.
    texts: set[tuple[int, int]]
    instructed: bool
    # As they stood at the message before.
    filed_under: str
    projects: list[str]


class _Message(NamedTuple):
    id: int
    parent_message: str
    request_message: str
    response_message: str
    instructed: bool
    filed_under: str
    projects: list[str]


class Branches:
    def __init__(self, conversation: Conversation | None) -> None:
        sent = conversation.recalls.all() if conversation else Recall.objects.none()
        self._messages = [
            _Message(*row) for row in sent.order_by("id").values_list(*_Message._fields)
        ]

    def __bool__(self) -> bool:
        return bool(self._messages)

    def latest_answer(self) -> str:
        return self._messages[-1].response_message if self._messages else ROOT

    def parent_of(self, request_message: str) -> str:
        for message in self._messages:
            if message.request_message == request_message:
                return message.parent_message
        return ROOT if request_message == _FIRST_MESSAGE else _UNKNOWN

    def told_up_to(self, answer: str) -> Told:
        """The trail ends at a message that Ecolink did not see: better to repeat than to omit.

        The projects in force outlast such a gap, or one missed message would let the others in.
        """
        if answer == ROOT or not self._messages:
            return Told(set(), instructed=False, filed_under="", projects=[])
        by_answer = defaultdict(list)
        for message in self._messages:
            by_answer[message.response_message].append(message)
        trail = []
        while messages := by_answer.pop(answer, None):
            trail += messages
            answer = messages[0].parent_message
        texts = Recall.texts.through.objects.filter(recall__in=[message.id for message in trail])
        before = trail[0] if trail else self._messages[-1]
        return Told(
            set(texts.values_list("version__entry", "version__number")),
            any(message.instructed for message in trail),
            before.filed_under,
            before.projects,
        )
