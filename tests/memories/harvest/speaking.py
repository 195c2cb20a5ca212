"""A conversation whose model writes tags."""

from itertools import count

from memories.harvest.names import fact_name, facts_note_shown
from memories.harvest.rules import harvest_message
from memories.harvest.standing import standing_of
from memories.harvest.tags import parse_tags
from memories.models import Source
from memories.queries.pools import pool_heir
from memories.services.entries import Provenance
from tests.support.factories import only


def fresh(entry):
    return only(entry).get()


class Speaker:
    """A web chat, or with `workspace` a conversation in DSH."""

    def __init__(self, conversation="chat", workspace=None, title=""):
        self.conversation, self.title = conversation, title or workspace or ""
        self.pool_id = workspace or conversation
        self.source = Source.DSH if workspace else Source.WEB
        self._ids = map(str, count(1))

    def says(self, *tags, at=None):
        """Harvest a new answer. The first has the id "1"."""
        return harvest_message(
            "\n".join(tags),
            message_id=next(self._ids),
            pool_id=self.pool_id,
            pool_name=self.title,
            by=Provenance(self.source, self.conversation, at),
        )

    def writes(self, tag, at=None):
        return fresh(self.says(tag, at=at)[0].entry)

    def status_of(self, tag, at=None):
        return self.says(tag, at=at)[0].status

    def is_shown(self, fact):
        """Return the name that the model sees."""
        fact, own = fresh(fact), pool_heir(self.pool_id)
        facts_note_shown(self.conversation, [fact], own)
        return fact_name(fact, own)

    def standing(self, tag, plain=None):
        return standing_of(parse_tags(tag)[0], self.conversation, self.pool_id, plain)
