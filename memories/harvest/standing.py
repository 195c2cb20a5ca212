"""What has become of a tag. It tells how things stand now, also for a message of long ago."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from memories.harvest.rules import is_forbidden, is_storable
from memories.harvest.statements import Statement
from memories.harvest.tags import Tag
from memories.models import Entry, Kind, Mention, Preferences, Suggestion, Version

_TEXTS_COMPARED = 200


class Standing(NamedTuple):
    # "outdated": it was remembered, and the fact has had another text since.
    status: Literal["remembered", "outdated", "waiting", "dropped", "skipped"]
    entry: Entry | None = None
    suggestion: Suggestion | None = None
    # The text that the tag replaced, or would replace.
    replaced: str | None = None


def standing_of(
    tag: Tag, conversation: str, pool_id: str, plain: Callable[[str], str] | None = None
) -> Standing:
    """For a tag read from a rendered page, `plain` takes from a text what rendering loses."""
    if not is_storable(tag):
        return Standing("dropped")
    statement = Statement(tag, pool_id, conversation)
    stored = _stored(statement, plain)
    if stored and stored.digest == stored.entry.digest:
        return Standing("remembered", stored.entry, replaced=_replaced_by(stored, statement))
    if twin := statement.twin or statement.twin_at_home:
        return Standing("remembered", twin)
    if suggestion := statement.waiting_suggestion() or _waiting_as_rendered(statement, plain):
        replaced = suggestion.target.current_version().content if suggestion.target else None
        return Standing("waiting", None, suggestion, replaced)
    if stored:
        return Standing("outdated", stored.entry)
    return Standing("dropped" if is_forbidden(tag, Preferences.load()) else "skipped")


def _stored(statement: Statement, plain: Callable[[str], str] | None) -> Version | None:
    """The tag's text in a live fact, wherever that has moved: a current text if there is one."""
    named = [one.entry for one in statement.mentions if one.role != Mention.Role.SHOWN]
    texts = Version.objects.select_related("entry__pool").order_by("-id")
    own = texts.filter(origin=statement.origin).exclude(origin="")
    nearby = texts.filter(entry__in=[*named, *statement.namesakes])
    if plain:
        shown = plain(statement.tag.content)
        recent = [*nearby[:_TEXTS_COMPARED], *own.filter(entry__kind=Kind.FACT)[:_TEXTS_COMPARED]]
        found = [text for text in recent if plain(text.content) == shown]
    else:
        found = [
            text for some in (nearby, own) for text in some.filter(digest=statement.text_digest)
        ]
    live = [text for text in found if not text.entry.trashed_at and text.entry.kind == Kind.FACT]
    return min(live, key=lambda text: text.digest != text.entry.digest, default=None)


def _replaced_by(version: Version, statement: Statement) -> str | None:
    if version.number == 1 or version.origin != statement.origin:
        return None
    earlier = version.entry.versions.get(number=version.number - 1)
    return None if earlier.is_withheld() else earlier.content


def _waiting_as_rendered(
    statement: Statement, plain: Callable[[str], str] | None
) -> Suggestion | None:
    if plain is None:
        return None
    waiting = Suggestion.objects.filter(status=Suggestion.Status.WAITING, origin=statement.origin)
    shown = plain(statement.tag.content)
    return next((one for one in waiting if plain(one.content) == shown), None)
