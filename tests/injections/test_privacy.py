"""No sequence of tags, classifications and prompts gives a model a private entry's text."""

import json
import re
from contextlib import contextmanager, nullcontext, suppress
from itertools import count

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_bridge import mcp
from memories.errors import Refusal
from memories.models import SHARED, Entry, Pool, Reach, Version
from memories.models.meaning import Replacement
from memories.services.entries import entry_update
from memories.services.filing import chat_file
from memories.services.organising import entries_add_privacy, pools_merge
from memories.services.pools import pool_set_private
from memories.services.trash import entries_trash
from tests.injections.host import Chat
from tests.injections.sending import Sender
from tests.support.factories import BY_USER, make_artifact, only
from tests.support.search_model import catch_up, running_model
from tests.support.tags import tag

TOPIC = "nightly backup schedule"
TRANSLATED = "每晚备份的时间表"
MARK = re.compile(r"mark\d+x")
WORKSPACE = "/home/user/shopflow"
KEYS = st.sampled_from(["a", "b", "shared/a", "shopflow/a"])
ANY = st.integers(0, 20)
WRITES = st.one_of(
    st.tuples(st.sampled_from(["web_tag", "dsh_tag"]), KEYS, st.booleans(), st.booleans()),
    st.tuples(st.just("save"), st.booleans()),
)
STEPS = st.one_of(
    WRITES,
    st.tuples(st.just("classify"), ANY, st.sampled_from(Reach)),
    st.tuples(st.sampled_from(["judge", "edit", "trash", "hide_pool", "file"]), ANY),
    st.tuples(st.sampled_from(["move", "merge", "pair"]), ANY, ANY),
    st.tuples(st.just("check")),
)


class World:
    """Each text has a mark of its own, by which it is recognised wherever it turns up."""

    def __init__(self, api):
        self.api, self.numbers = api, count()
        self.web, self.dsh = Sender(api), Chat(api, "work", workspace=WORKSPACE)
        self.dsh.step()
        # Known apart from the database, so that a lost flag fails the test too.
        self.tagged_private = set()

    def text(self, *, private=False):
        mark = f"mark{next(self.numbers)}x"
        self.tagged_private |= {mark} if private else set()
        return f"The {TOPIC} is {mark}"

    def tag(self, key, always, private):
        importance = "always" if always else "called"
        return tag(key, self.text(private=private), importance, private=private and "true")

    def web_tag(self, *what):
        self.web.says(self.tag(*what), at=timezone.now())

    def dsh_tag(self, *what):
        said = {"messageId": str(next(self.numbers)), "time": timezone.now()}
        self.bridge("harvest", text=self.tag(*what), **said)

    def save(self, private):
        text = self.text()
        make_artifact(text, f"# {text}\n\n{text}\n", private=private)

    def classify(self, which, reach):
        entry = self.entry(which)
        entry_update(entry.ref, entry.version, BY_USER, **reach.as_change())
        if reach != Reach.PRIVATE:
            self.tagged_private -= marks_in(entry.versions.all())

    def judge(self, which):
        entries_add_privacy(only(self.entry(which)))

    def edit(self, which):
        entry = self.entry(which)
        entry_update(entry.ref, entry.version, BY_USER, content=self.text())

    def trash(self, which):
        entries_trash(only(self.entry(which)))

    def hide_pool(self, which):
        pool_set_private(self.pool(which), private=True)

    def file(self, which):
        chat_file("chat", self.pool(which))

    def move(self, which, where):
        entry = self.entry(which)
        entry_update(entry.ref, entry.version, BY_USER, pool_id=self.pool(where))

    def merge(self, which, into):
        pools_merge([self.pool(which)], self.pool(into))

    def pair(self, one, other):
        if (old := self.entry(one)) != (new := self.entry(other)):
            digests = {"old_digest": old.digest, "new_digest": new.digest}
            Replacement.objects.get_or_create(
                old=old, new=new, likelihood=1, stated=True, **digests
            )

    def entry(self, which):
        entries = list(Entry.objects.order_by("id"))
        return entries[which % len(entries)]

    def pool(self, which):
        pools = list(Pool.objects.filter(merged_into=None).order_by("kind", "name"))
        return pools[which % len(pools)].id

    def bridge(self, call, **body):
        body |= {"conversation": "work", "workspace": WORKSPACE}
        reply = self.api.post(f"/api/v1/bridge/{call}", body)
        assert reply.status_code < 300, reply.content
        return reply.content.decode()

    def all_that_models_get(self):
        fresh = f"new {next(self.numbers)}"
        yield self.web.sends(TOPIC)["prompt"]
        yield Sender(self.api, fresh).asks(f"shopflow {TOPIC}")["prompt"]
        yield from Chat(self.api, f"dsh {fresh}", workspace=WORKSPACE, budget=400).step()
        yield self.bridge("command", name="ecolink-diff", input="")
        yield self.bridge("command", name="ecolink-list", input=TOPIC)
        asked = [("list", {"limit": 20}), ("list", {"query": TOPIC}), ("read", {"key": "a"})]
        asked += [
            ("list", {"pool": pool_id}) for pool_id in Pool.objects.values_list("id", flat=True)
        ]
        for entry in Entry.objects.all():
            asked += [
                ("read", {"ref": entry.ref, "number": number}) for number in {1, entry.number}
            ]
            yield self.bridge("command", name="ecolink-read", input=entry.ref)
        for action, arguments in asked:
            yield self.bridge("tool", arguments={"action": action, **arguments})
            yield mcp.answer(action, arguments, mcp.ClientRun("agent", SHARED))

    def check(self):
        given = set(MARK.findall(json.dumps(list(self.all_that_models_get()))))
        public = marks_in(Version.objects.filter(entry__private=False, entry__pool__private=False))
        assert given <= public - self.tagged_private
        # The check would be empty if nothing got through at all.
        current = Entry.objects.live().public().with_content()
        assert given >= marks_in(current)


class WorldWithModel(World):
    def all_that_models_get(self):
        catch_up()
        yield from super().all_that_models_get()
        found = self.bridge("command", name="ecolink-list", input=TRANSLATED)
        # No text holds these words, so only meaning can find any.
        assert MARK.search(found) or not Entry.objects.live().public().exists()
        yield found
        yield self.bridge("tool", arguments={"action": "list", "query": TRANSLATED})
        yield Sender(self.api, f"new {next(self.numbers)}").asks(TRANSLATED)["prompt"]


def marks_in(rows):
    return set(MARK.findall(" ".join(rows.values_list("content", flat=True))))


@pytest.mark.parametrize("examples", [8, pytest.param(100, marks=pytest.mark.slow)])
def test_a_private_text_reaches_no_model_without_a_pick(api, examples):
    check_worlds(lambda: nullcontext(World(api)), examples)


@pytest.mark.slow
def test_nor_does_it_when_search_goes_by_meaning(api):
    @contextmanager
    def new_world():
        with running_model():
            yield WorldWithModel(api)

    check_worlds(new_world, examples=30)


def check_worlds(new_world, examples):
    @settings(max_examples=examples)
    @given(st.lists(WRITES, min_size=2, max_size=4), st.lists(STEPS, min_size=3, max_size=10))
    def holds_after(writes, steps):
        with transaction.atomic(), new_world() as world:
            for name, *arguments in [("web_tag", "a", False, True), *writes, *steps]:
                with suppress(Refusal):
                    getattr(world, name)(*arguments)
            world.check()
            transaction.set_rollback(True)

    holds_after()
