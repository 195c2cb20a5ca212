"""Entries for tests: making them through the real write functions, and reading them back."""

from datetime import timedelta

from django.utils import timezone

from artifacts.services import artifact_save
from memories.models import SHARED, Entry, Policy, Source
from memories.services.entries import Provenance, entry_update, fact_write
from memories.services.trash import entries_erase, entries_trash

BY_USER = Provenance(Source.ADMIN)


def make_fact(content="Likes tea", key=None, *, pool=SHARED, at=None, **traits):
    entry, _created = fact_write(content, Provenance(Source.API, said_at=at), key=key, pool_id=pool)
    return _with_traits(entry, **traits)


def make_artifact(name="Plan", content="# Plan\n\nStep one.\n", **traits):
    return _with_traits(artifact_save(name, content, Provenance(Source.WEB)).entry, **traits)


def _with_traits(entry, *, universal=False, **columns):
    if universal:
        by = BY_USER._replace(said_at=entry.changed_at)
        entry_update(entry.ref, entry.version, by, policy=Policy.UNIVERSAL)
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
