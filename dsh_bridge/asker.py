"""A model that looks memories up. It gets no fact that the search model may yet make private."""

import time
from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from memories.models import Entry, Version
from memories.models.entries import EntryQuerySet
from memories.queries.audience import Audience
from memories.search import meaning
from memories.text import MAX_NAME_CHARS

# So many facts are judged within the time. More are an import, which may take minutes.
_WORTH_WAITING_FOR = 50
_PATIENCE_SECONDS = 0.8
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Asker(Audience):
    conversation: str = ""
    # How many facts are kept from it for now, whatever it asks for.
    withheld: int = 0

    @classmethod
    def of(cls, conversation: str, project: str = "") -> "Asker":
        withheld = _count_after_a_moment(_unjudged(conversation)) if meaning.is_behind() else 0
        return cls(
            is_model=True,
            project=Audience.model(project).project,
            conversation=conversation,
            withheld=withheld,
        )

    def entries(self) -> EntryQuerySet:
        entries = super().entries()
        return entries.exclude(id__in=_unjudged(self.conversation)) if self.withheld else entries


def _unjudged(conversation: str) -> EntryQuerySet:
    """What a conversation has written itself is no secret from it."""
    own = Version.objects.filter(
        entry=OuterRef("pk"), number=OuterRef("number"), origin=conversation[:MAX_NAME_CHARS]
    )
    return Entry.objects.live().public().open_to_judging().unjudged().exclude(Exists(own))


def _count_after_a_moment(facts: EntryQuerySet) -> int:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while 0 < (count := facts.count()) <= _WORTH_WAITING_FOR and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return count
