"""Putting a web chat, or a folder inside a workspace, under its project."""

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories import changes
from memories.database.transactions import writing
from memories.errors import Conflict
from memories.models import (
    SHARED,
    Change,
    Entry,
    Fate,
    Importance,
    Mention,
    Policy,
    Pool,
    Source,
    Suggestion,
    Version,
)
from memories.queries.lookup import entry_named
from memories.queries.pools import chat_pool_id, pool_find
from memories.services.entries import Provenance, entry_revise, entry_saying, fact_add_beside
from memories.services.organising import entries_relocate, fact_fall_back, pools_merge
from memories.services.pools import (
    free_project_name,
    hide_what_was_said_in,
    pool_ensure,
    pool_rename,
    pool_set_private,
)
from memories.text import MAX_NAME_CHARS, digest_of, unnumbered


class IsProject(Conflict):
    """Filing it would move what other chats and workspaces have put there."""

    code = "is_project"
    template = _("This chat's pool has become a project. Merge it into another in Ecolink itself.")


@writing()
def workspace_join(project_id: str, name: str, subfolder_pool_id: str) -> str:
    """Return the project's pool, which takes in the one that 0.1.0 made for a folder inside it."""
    is_new = not Pool.objects.filter(id=project_id).exists()
    heir = pool_ensure(project_id, name=name, kind=Pool.Kind.PROJECT)
    if is_new and Pool.objects.filter(id=subfolder_pool_id, private=True).exists():
        pool_set_private(heir, private=True)
    if subfolder_pool_id != project_id:
        # One that the user has merged elsewhere is left there.
        pools_merge([subfolder_pool_id], heir)
    if is_new and name:
        # The folder may have had the same name.
        pool_rename(heir, free_project_name(name, heir))
    return heir


@writing()
def chat_file(conversation: str, pool_id: str | None) -> None:
    """Make a chat write to a pool, or with None to its own again. Its facts go with it."""
    own = chat_pool_id(conversation)
    before = pool_ensure(own)
    after = own if not pool_id or pool_id == own else pool_ensure(pool_find(pool_id).id)
    if after == before:
        return
    if pool_find(own).kind == Pool.Kind.PROJECT:
        raise IsProject
    if before == own:
        Mention.objects.bulk_create(
            Mention(conversation=digest_of(conversation), entry_id=one, role=Mention.Role.BROUGHT)
            for one in Entry.objects.filter(pool=own).values_list("id", flat=True)
        )
        pools_merge([own], after)
        return
    Pool.objects.filter(id=own).update(merged_into=None if after == own else after)
    changes.record(Change.Topic.POOL, Change.Action.CHANGED, own)
    _take_along(conversation, before, after)
    _take_back_writes(conversation, before, after)
    waiting = Suggestion.objects.filter(said_in=own, pool=before, target=None)
    waiting.exclude(importance=Importance.ALWAYS).update(pool=after)
    if pool_find(after).private:
        hide_what_was_said_in(after)


def _take_along(conversation: str, before: str, after: str) -> None:
    """Move what the chat brought or added, unless it has since become the project's own."""
    origin, mentions = conversation[:MAX_NAME_CHARS], Mention.of(conversation)
    brought = mentions.filter(role=Mention.Role.BROUGHT).values("entry")
    added = Version.objects.filter(number=1, origin=origin).values("entry")
    rewritten = Mention.objects.filter(role=Mention.Role.WROTE, entry__pool=before).exclude(
        conversation=digest_of(conversation)
    )
    own = Entry.objects.filter(Q(id__in=brought) | Q(id__in=added), pool=before)
    own = own.exclude(id__in=rewritten.values("entry")).exclude(policy=Policy.PROJECT)
    if before == SHARED:
        own = own.exclude(Q(importance=Importance.ALWAYS) & ~Q(id__in=brought))
    ids = list(own.values_list("id", flat=True))
    entries_relocate(Entry.objects.filter(id__in=ids), after)
    for fact in Entry.objects.live().facts().filter(id__in=ids).exclude(key=None):
        # A clash in the wrong project may have numbered its key.
        key = unnumbered(fact.key or "")
        was_said = mentions.filter(entry=fact, name=Mention.name_for(key)).exists()
        if key and was_said and not entry_named(after, fact.kind, key):
            entry_revise(fact, Provenance(Source.WEB, said_at=fact.changed_at), key=key)


def _take_back_writes(conversation: str, before: str, after: str) -> None:
    """A bare key that hit a fact of the wrong project: that gets its text back, and ours move."""
    said = Mention.of(conversation).filter(entry__pool=before).exclude(message="")
    for fact in Entry.objects.live().filter(id__in=said.values("entry")).select_related("pool"):
        by_bare_key = said.filter(entry=fact, name=Mention.name_for(fact.key))
        if fact.policy == Policy.PROJECT:
            by_bare_key.delete()
        elif mentions := list(by_bare_key.order_by("id")):
            _say_again(mentions, fact, conversation[:MAX_NAME_CHARS], after)
            if not fact.is_protected:
                fact_fall_back(fact, fact.versions.all(), max(fact.changed_at, timezone.now()))


def _say_again(mentions: list[Mention], fact: Entry, origin: str, pool_id: str) -> None:
    """In order, so that regenerating an answer later takes back just what that one said."""
    copy = None
    for mention in mentions:
        text = fact.versions.get(number=mention.number)
        if text.fate == Fate.UNDONE:
            mention.delete()
            continue
        if mention.role == Mention.Role.WROTE:
            fact.versions.filter(id=text.id).update(fate=Fate.MOVED)
        by = Provenance(Source.WEB, origin, text.timestamp, restricted=True)
        private = text.was_private or not fact.is_public
        holder = entry_saying(pool_id, fact.kind, copy.key if copy else fact.key, text.content)
        mention.role = Mention.Role.REPEATED if holder else Mention.Role.WROTE
        if not holder and copy:
            copy.private |= private
            holder = entry_revise(copy, by, content=text.content)
        elif not holder:
            blank = Entry(pool_id=pool_id, key=fact.key, hints=fact.hints, private=private)
            holder = copy = fact_add_beside(blank, text.content, by)
        mention.entry, mention.number = holder, holder.number
        mention.save()
