"""The user's decisions on facts that a newer one seems to replace."""

from memories.models import Entry, Policy
from memories.models.meaning import Replacement, ReplacementQuerySet
from memories.services.entries import Provenance, entry_revise
from memories.services.organising import entries_move, entries_pin
from memories.services.trash import entries_trash
from memories.transactions import writing


@writing()
def replacements_keep_both(pairs: ReplacementQuerySet) -> int:
    return pairs.undecided().update(kept=True)


@writing()
def replacements_apply(pairs: ReplacementQuerySet, by: Provenance) -> int:
    """Move each older fact to the trash. A pair of which either text has changed is left alone."""
    # Oldest first, so that a class is handed all the way down a chain of replacements.
    ids = list(pairs.undecided().order_by("old__timestamp").values_list("id", flat=True))
    done = 0
    for pair_id in ids:
        if pair := Replacement.objects.undecided().filter(id=pair_id).first():
            _hand_over(pair.old, pair.new, by)
            done += entries_trash(Entry.objects.filter(id=pair.old_id))
    return done


def _hand_over(old: Entry, new: Entry, by: Provenance) -> None:
    """The newer fact takes the older one's place, but a private one stays private."""
    heir = Entry.objects.filter(id=new.id)
    if old.policy != Policy.MANUAL and heir.public().filter(policy=Policy.MANUAL).exists():
        if old.policy == Policy.PROJECT:
            entries_move(heir, old.pool_id)
        entry_revise(heir.get(), by, policy=old.policy)
    if old.pinned:
        entries_pin(heir, pinned=True)
    still_older = list(Replacement.objects.undecided().filter(new=old))
    for pair in still_older:
        pair.pk, pair.new, pair.new_digest = None, new, new.digest
    Replacement.objects.bulk_create(still_older, ignore_conflicts=True)
