"""Making, naming and deleting pools. No id holds a name, since names change and are erased."""

import secrets

from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from memories import changes
from memories.database.transactions import writing
from memories.errors import Conflict, Invalid, NameInUse
from memories.harvest.privacy import is_private
from memories.models import (
    SHARED,
    Change,
    Entry,
    Kind,
    Mention,
    Pool,
    Source,
    Suggestion,
    Tombstone,
    Version,
)
from memories.queries.pools import pool_find, pool_ids_named, pool_with_id, projects
from memories.services.judging import hide
from memories.text import clean_name, first_free, required_name


class PoolNotEmpty(Conflict):
    code = "pool_not_empty"
    template = _("That pool still has memories, in it, in the trash or waiting for review.")


@writing()
def pool_ensure(pool_id: str, *, name: str = "", kind: str = Pool.Kind.CHAT) -> str:
    return pool_for_writing(pool_id, name=name, kind=kind).id


def pool_for_writing(pool_id: str, *, name: str = "", kind: str = Pool.Kind.CHAT) -> Pool:
    """The pool that writes to `pool_id` go to, created on first use. The caller is writing."""
    pool_id = required_name(pool_id)
    if pool := pool_with_id(pool_id):
        return pool.merged_into or pool
    if pool_id == SHARED:
        kind = Pool.Kind.SHARED
    elif kind == Pool.Kind.PROJECT:
        name = free_project_name(name, pool_id)
    return Pool.objects.create(id=pool_id, name=name, kind=kind)


@writing()
def project_create(name: str) -> str:
    """Return the id of a new project."""
    name = required_name(name)
    if _is_taken(name):
        raise NameInUse(key=name)
    return pool_ensure(f"p-{secrets.token_hex(6)}", name=name, kind=Pool.Kind.PROJECT)


@writing()
def pool_choose(id_or_name: str, *, by_title: bool = True) -> str:
    """Return the id of the one pool that a user means. An unknown name makes a new project.

    Without `by_title`, so does the title of a chat.
    """
    wanted = required_name(id_or_name)
    untitled = Pool.objects.filter(~Q(kind=Pool.Kind.CHAT) | Q(id=wanted))
    found = pool_ids_named(wanted, None if by_title else untitled)
    if len(found) > 1:
        # A project comes before a chat of that title, and before a merged pool of that name.
        found = [one.id for one in projects().filter(name__iexact=wanted)] or found
    if len(found) > 1:
        raise Invalid(_("Several pools have that name. Give the id of one."), pools=found)
    return pool_ensure(found[0]) if found else project_create(wanted)


@writing()
def pool_rename(pool_id: str, name: str) -> None:
    """A merged pool keeps a name of its own, by which its chat is listed."""
    pool_ensure(pool_id)
    is_project = pool_find(pool_id).kind == Pool.Kind.PROJECT
    name = required_name(name) if is_project else clean_name(name) or ""
    if name and _is_taken(name, pool_id):
        raise NameInUse(key=name)
    _change(pool_id, name=name)


@writing()
def pool_make_project(pool_id: str, *, discreet_name: str | None = None) -> None:
    """Models are told a project's name, so `discreet_name` replaces a sensitive title."""
    pool = pool_find(pool_id)
    if pool.kind == Pool.Kind.CHAT:
        is_telling = is_private(None, pool.name)
        name = discreet_name if discreet_name is not None and is_telling else pool.name
        _change(pool_id, kind=Pool.Kind.PROJECT, name=free_project_name(name, pool_id))


@writing()
def pool_set_private(pool_id: str, *, private: bool) -> None:
    if pool_find(pool_id).private == private:
        return
    _change(pool_id, private=private)
    if private:
        # This overrules earlier choices, so that what leaves the pool stays private.
        Entry.objects.filter(pool=pool_id, private=False).update(privacy_chosen=False)
        hide_what_was_said_in(pool_id)


def hide_what_was_said_in(pool_id: str) -> None:
    """For a private pool: what its conversations have said about the user is in `shared`."""
    speakers = Pool.objects.filter(Q(id=pool_id) | Q(merged_into=pool_id)).values("id")
    tagged = Mention.objects.filter(said_in__in=speakers, role=Mention.Role.WROTE)
    # Imports and release 0.1.0 left no mentions.
    in_dsh = Version.objects.filter(entry__pool=pool_id, source=Source.DSH).exclude(origin="")
    texts = Version.objects.filter(Q(origin__in=speakers) | Q(origin__in=in_dsh.values("origin")))
    current = Q(number=F("entry__number"))
    said = Entry.objects.filter(
        Q(id__in=tagged.filter(current).values("entry"))
        | Q(id__in=texts.filter(current).values("entry"))
    )
    # An answer that the user saved is private only by their choice, unlike an export's.
    exported = Q(id__in=texts.filter(source=Source.IMPORT).values("entry"))
    undecided = said.filter(Q(kind=Kind.FACT) | exported, private=False, privacy_chosen=False)
    hide(undecided.exclude(pool=pool_id))
    Suggestion.objects.filter(said_in__in=speakers).update(private=True)


@writing()
def pool_delete(pool_id: str) -> None:
    """Delete an empty pool, and with it its name. Chats that were filed there start afresh."""
    pool = pool_find(pool_id)
    if pool.id == SHARED:
        raise Invalid(_("The shared pool always stays."))
    if pool.entries.exists() or pool.suggestions.filter(status=Suggestion.Status.WAITING).exists():
        raise PoolNotEmpty
    pools = Pool.objects.filter(Q(id=pool_id) | Q(merged_into=pool_id))
    ids = list(pools.values_list("id", flat=True))
    # A rejection holds in every pool.
    if (settled := Suggestion.objects.filter(pool__in=ids)).exists():
        settled.update(pool=pool_ensure(SHARED))
    Tombstone.objects.filter(pool__in=ids).delete()
    pools.update(merged_into=None)
    # A private chat stays private, since it may write again.
    Pool.objects.filter(id__in=ids).filter(Q(id=pool_id) | Q(private=False)).delete()
    for changed in ids:
        changes.record(Change.Topic.POOL, Change.Action.DELETED, changed)


def _change(pool_id: str, **columns: object) -> None:
    Pool.objects.filter(id=pool_id).update(**columns)
    changes.record(Change.Topic.POOL, Change.Action.CHANGED, pool_id)


def _is_taken(name: str, pool_id: str = "") -> bool:
    """Projects are known to models by name alone, so no two share one."""
    names_shared = pool_id != SHARED and pool_ids_named(name.lower()) == [SHARED]
    return names_shared or projects().filter(name__iexact=name).exclude(id=pool_id).exists()


def free_project_name(name: str, pool_id: str) -> str:
    return first_free(name, lambda wanted: _is_taken(wanted, pool_id)) if name else ""
