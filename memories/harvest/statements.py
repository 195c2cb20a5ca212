"""What the pool already knows about one thing that a model says.

Every query here stays inside the speaker's pool, `shared` and its own conversation, so a key
that thousands of chats use costs no more than any other.
"""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property

from django.db.models import Max, Q

from memories.harvest.tags import Tag
from memories.models import (
    SHARED,
    Entry,
    Importance,
    Kind,
    Mention,
    Pool,
    Source,
    Suggestion,
    Tombstone,
    Version,
)
from memories.models.pools import POOL_CODE
from memories.queries.lookup import entry_named
from memories.queries.pools import projects
from memories.text import MAX_NAME_CHARS, digest_of, unnumbered

# Not a year.
_COUNTER = re.compile(r"_\d{1,3}\Z")


class Statement:
    """A tag, as said in `conversation`, whose pool is `pool_id`."""

    def __init__(self, tag: Tag, pool_id: str, conversation: str) -> None:
        self.tag = tag
        self.conversation = conversation
        self.origin = conversation[:MAX_NAME_CHARS]
        self._said_here = Q(origin=self.origin) & ~Q(origin="")
        speaker = Pool.objects.filter(id=pool_id).select_related("merged_into").first()
        heir = speaker and (speaker.merged_into or speaker)
        self.own_pool = heir.id if heir else pool_id
        self.said_privately = any(pool and pool.private for pool in (speaker, heir))
        self.is_private = tag.private or self.said_privately
        self.home = SHARED if tag.importance == Importance.ALWAYS else self.own_pool
        self.pools = {self.own_pool, self.home}

        # `prefix` is the pool that the tag names, if it names one.
        self.prefix, self.key = _split(tag.key, conversation)
        self.names_own_pool = bool(heir and self.prefix == heir.public_name.lower() != SHARED)
        self.name = Mention.name_for(tag.key, Importance.CALLED if self.prefix else tag.importance)
        self.text_digest = digest_of(tag.content)
        self.digest = Tombstone.statement(self.key, self.text_digest)

    @cached_property
    def mentions(self) -> list[Mention]:
        """How the conversation came to know facts by this name, latest first."""
        named = Mention.of(self.conversation).filter(name=self.name)
        return list(named.select_related("entry__pool").order_by("-id"))

    @cached_property
    def namesakes(self) -> list[Entry]:
        """Facts in reach, trashed too, that have this key or, for no key, ever had this text."""
        entries = Entry.objects.select_related("pool")
        if self.key:
            found = entries.keyed_like(self.key).filter(pool__in=self.pools)
        else:
            nearby = Q(entry__pool__in=self.pools) | self._said_here
            texts = Version.objects.filter(nearby, digest=self.text_digest)
            found = entries.filter(id__in=texts.values("entry"))
        facts = [entry for entry in found if entry.kind == Kind.FACT]
        return sorted(facts, key=lambda fact: (fact.key == self.key, fact.timestamp), reverse=True)

    @cached_property
    def target(self) -> Entry | None:
        """The fact that this may correct. A tag never corrects a fact that it merely resembles."""
        if not self.key:
            return None
        known = [mention.entry for mention in self.mentions if self._still_names(mention)]
        if known:
            return min(known, key=lambda fact: (fact.key or "").lower() != (self.key or "").lower())
        if self.prefix and not self.names_own_pool:
            return None
        return next((fact for fact in _live(self.namesakes) if self._is_its_own(fact)), None)

    def _still_names(self, mention: Mention) -> bool:
        fact = mention.entry
        if fact.trashed_at or not self._answers_to_key(fact):
            return False
        by_bare_key = mention.role == Mention.Role.SHOWN and not self.prefix
        return not by_bare_key or fact.pool_id == self.own_pool

    def _is_its_own(self, fact: Entry) -> bool:
        if _has_made_up_key(fact):
            return False
        if fact.pool_id == SHARED:
            return not self.prefix and fact.versions.filter(self._said_here).exists()
        # An import leaves `always` facts in their chat's pool.
        return self.names_own_pool or self.home != SHARED or fact.importance == Importance.ALWAYS

    def _answers_to_key(self, fact: Entry) -> bool:
        """It has this key, or had to take a number after it."""
        key, said = (fact.key or "").lower(), (self.key or "").lower()
        return not said or (key.startswith(said) and not unnumbered(key.removeprefix(said)))

    @cached_property
    def twin(self) -> Entry | None:
        """The live fact that says this already."""
        own = [mention.entry for mention in self.mentions if self._still_names(mention)]
        if twin := self._saying_it([*own, self.target] if self.target else own):
            return twin
        return None if self.target else self.twin_at_home

    @cached_property
    def twin_at_home(self) -> Entry | None:
        equal = Entry.objects.filter(digest=self.text_digest, pool=self.home).select_related("pool")
        return self._saying_it(fact for fact in equal if self._answers_to_key(fact))

    def _saying_it(self, facts: Iterable[Entry]) -> Entry | None:
        saying = (fact for fact in _live(facts) if fact.digest == self.text_digest)
        return next((fact for fact in saying if fact.kind == Kind.FACT), None)

    def wrote_current_text(self, fact: Entry) -> bool:
        return any(
            (one.entry_id, one.role, one.number) == (fact.id, Mention.Role.WROTE, fact.number)
            for one in self.mentions
        )

    def last_loss(self) -> datetime | None:
        """When this key or text last left a fact that the tag would bring back."""
        known = [mention.entry for mention in self.mentions] if self.key else []
        nearby = [*self.namesakes, *known]
        times = [fact.changed_at for fact in nearby if fact.trashed_at]
        if live := _live(nearby):
            said = Version.objects.filter(entry__in=live, digest=self.text_digest)
            times += said.values_list("entry__changed_at", flat=True)
        # Several chats often state one fact, so deleting it must hold against all of them.
        trashed = Entry.objects.trashed().filter(digest=self.text_digest)
        times += [fact.changed_at for fact in trashed if self._answers_to_key(fact)]
        if self.key:
            marks = Tombstone.objects.filter(digest=Tombstone.key(self.key))
            times += [mark.timestamp for mark in marks if mark.pool_id in self.pools]
        return max(times, default=None)

    def waiting_suggestion(self) -> Suggestion | None:
        waiting = Suggestion.objects.filter(digest=self.digest, status=Suggestion.Status.WAITING)
        nearby = Q(pool=self.home) | self._said_here
        return waiting.filter(Q(target=self.target) | nearby if self.target else nearby).last()

    def rejected_at(self) -> datetime | None:
        rejected = Suggestion.objects.filter(digest=self.digest, status=Suggestion.Status.REJECTED)
        latest: datetime | None = rejected.aggregate(latest=Max("settled_at"))["latest"]
        return latest

    def was_erased(self) -> bool:
        return Tombstone.objects.filter(digest=self.digest).exists()


def _has_made_up_key(fact: Entry) -> bool:
    """It was numbered beside a namesake, so a model that never saw it means another fact."""
    key = fact.key or ""
    if not _COUNTER.search(key):
        return False
    writes = fact.mentions.filter(role=Mention.Role.WROTE)
    if writes.filter(name__in=[Mention.name_for(key, one) for one in Importance]).exists():
        return False
    # A suggestion that the user kept beside its fact has no mention.
    return writes.filter(number=1).exists() or (
        fact.versions.filter(number=1, source__in=[Source.WEB, Source.DSH, Source.MCP]).exists()
        and entry_named(fact.pool_id, fact.kind, unnumbered(key)) is not None
    )


def _live(facts: Iterable[Entry]) -> list[Entry]:
    return [fact for fact in facts if not fact.trashed_at]


def _split(spelling: str | None, conversation: str) -> tuple[str, str | None]:
    """A pool's public name and a key. Not every slash divides them: `ci/cd` may be a key."""
    if not spelling or "/" not in spelling:
        return "", spelling
    pools = {SHARED, *map(str.lower, projects().values_list("name", flat=True))}
    # Its project may have been renamed since the conversation was shown this name.
    shown = Mention.of(conversation).filter(
        name=Mention.name_for(spelling), role=Mention.Role.SHOWN
    )
    keys = {key.lower() for key in shown.values_list("entry__key", flat=True) if key}
    for slash in re.finditer(r"/(?=\s*\S)", spelling):
        prefix, key = spelling[: slash.start()].lower(), spelling[slash.end() :].strip()
        if prefix in pools or re.fullmatch(POOL_CODE, prefix) or key.lower() in keys:
            return prefix, key
    return "", spelling
