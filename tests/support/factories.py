"""Entries for tests: making them through the real write functions, and reading them back."""

from datetime import timedelta

from django.utils import timezone

from artifacts.services import artifact_save
from memories.harvest.names import fact_name, facts_note_shown
from memories.harvest.rules import model_write
from memories.harvest.tags import Tag
from memories.models import SHARED, Entry, Policy, Source
from memories.services.entries import Provenance, entry_update, fact_write
from memories.services.pools import pool_ensure, pool_set_private, project_create
from memories.services.trash import entries_erase, entries_trash

BY_USER = Provenance(Source.ADMIN)


def make_project(name="shop", *, private=False):
    """Return its id, which does not hold its name."""
    return _with_privacy(project_create(name), private)


def make_chat(conversation="chat", title="", *, private=False):
    return _with_privacy(pool_ensure(conversation, name=title), private)


def _with_privacy(pool_id, private):
    pool_set_private(pool_id, private=private)
    return pool_id


def make_fact(content="Likes tea", key=None, *, pool=SHARED, at=None, private=None, **traits):
    """Its text is judged unless `private` is given. A `pool` that is new is a chat's."""
    by = Provenance(Source.API, said_at=at)
    entry, _created = fact_write(content, by, key=key, pool_id=pool, private=private)
    return _with_traits(entry, **traits)


def make_artifact(name="Plan", content="# Plan\n\nStep one.\n", *, pool=SHARED, **traits):
    entry = artifact_save(name, content, Provenance(Source.WEB)).entry
    return _with_traits(entry_update(entry.ref, entry.version, BY_USER, pool_id=pool), **traits)


def _with_traits(entry, *, universal=False, policy=None, **columns):
    by = BY_USER._replace(said_at=entry.changed_at)
    entry_update(entry.ref, entry.version, by, policy=Policy.UNIVERSAL if universal else policy)
    only(entry).update(**columns)
    return only(entry).get()


def only(*entries):
    return Entry.objects.filter(id__in=[entry.id for entry in entries])


def text_of(entry):
    return only(entry).get().current_version().content


def texts_of(entry):
    return list(entry.versions.order_by("number").values_list("content", flat=True))


def erase(entry):
    entries_trash(only(entry))
    entries_erase(only(entry))


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def make_suggestion(fact, content, conversation="chat"):
    """A model corrects a fact that it was shown, which waits if the fact is protected."""
    facts_note_shown(conversation, [fact], "")
    by = Provenance(Source.WEB, conversation)
    return model_write(Tag(fact_name(fact, ""), content), pool_id=conversation, by=by).suggestion


def edit(entry, **parts):
    return entry_update(entry.ref, only(entry).get().version, BY_USER, **parts)


def facts():
    """Every live fact, as (pool, key, text)."""
    return set(Entry.objects.live().facts().with_content().values_list("pool", "key", "content"))
