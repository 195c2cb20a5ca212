"""Taking erased facts' words out of what merges have left behind."""

from memories.models import Merge, Source, Version
from memories.models.entries import EntryQuerySet
from memories.text import digest_of


def merges_erase(entries: EntryQuerySet) -> None:
    """Delete the merges of entries that are about to be erased. The caller is writing."""
    merges = Merge.objects.filter(members__entry__in=entries)
    for merge in merges.filter(status=Merge.Status.UNDONE).distinct():
        _forget_merged_text(merge)
    merges.delete()


def _forget_merged_text(merge: Merge) -> None:
    """An undone merge leaves its text in the history of the fact that stayed."""
    result = merge.result
    own = result.versions.get(number=merge.members.get(entry=result).number)
    if own.content == merge.content:
        return
    written = result.versions.filter(
        source=Source.MERGE,
        digest=digest_of(merge.content),
        number__lt=result.number,
    )
    for version in written.order_by("number"):
        # Replaced by the text before it, since version numbers have no gaps.
        before = result.versions.get(number=version.number - 1)
        repeat = Version.of(
            before.content, number=version.number, timestamp=version.timestamp, source=Source.MERGE
        )
        repeat.entry = result
        version.delete()
        repeat.save()
        copies = Merge.objects.filter(result=result, content=merge.content)
        copies.exclude(status=Merge.Status.ACCEPTED).delete()
