"""Taking erased facts' words out of the histories of other facts."""

from django.db.models import F, QuerySet

from memories.models import Entry, Fate, Merge, Source, Version
from memories.models.entries import EntryQuerySet
from memories.text import digest_of


def copies_erase(entries: EntryQuerySet) -> None:
    """For entries that are about to be erased. The caller is writing."""
    merges = Merge.objects.filter(members__entry__in=entries)
    for merge in merges.filter(status=Merge.Status.UNDONE).distinct():
        _forget_merged_text(merge)
    merges.delete()
    _forget_misfiled_texts(entries)


def _forget_merged_text(merge: Merge) -> None:
    """An undone merge leaves its text in the history of the fact that stayed."""
    result = merge.result
    own = result.versions.get(number=merge.members.get(entry=result).number)
    written = result.versions.filter(source=Source.MERGE, digest=digest_of(merge.content))
    if own.content != merge.content and _overwrite(result, written):
        copies = Merge.objects.filter(result=result, content=merge.content)
        copies.exclude(status=Merge.Status.ACCEPTED).delete()


def _forget_misfiled_texts(entries: EntryQuerySet) -> None:
    """So does a refiled chat, in the fact that it overwrote in the wrong project."""
    erased = Version.objects.filter(entry__in=entries).exclude(fate=Fate.MOVED)
    moved = Version.objects.filter(fate=Fate.MOVED, digest__in=erased.values("digest"))
    left = moved.filter(origin__in=erased.values("origin")).exclude(entry__in=entries)
    for version in left.exclude(digest=F("entry__digest")).select_related("entry"):
        texts = version.entry.versions.filter(digest=version.digest)
        _overwrite(version.entry, texts.exclude(fate=""))


def _overwrite(fact: Entry, versions: QuerySet[Version]) -> bool:
    """Each earlier text becomes a repeat of another, since version numbers have no gaps."""
    earlier = list(versions.filter(number__lt=fact.number).order_by("number"))
    for version in earlier:
        other = fact.versions.get(number=version.number - 1 or fact.number)
        repeat = Version.of(
            other.content, number=version.number, timestamp=version.timestamp, source=version.source
        )
        repeat.entry, repeat.was_private, repeat.fate = fact, other.was_private, Fate.REPEATED
        version.delete()
        repeat.save()
    return bool(earlier)
