"""The user's decisions on facts that a newer one seems to replace."""

from memories.database.transactions import writing
from memories.models import Entry, Policy, Pool, Reach
from memories.models.meaning import Replacement, ReplacementQuerySet
from memories.services.entries import Provenance, entry_revise
from memories.services.organising import entries_move, entries_pin
from memories.services.trash import entries_trash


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
            _hand_over_pairs(pair.old, pair.new)
            # First, so that its name is free for the newer fact.
            done += entries_trash(Entry.objects.filter(id=pair.old_id))
            _hand_over_standing(pair.old, pair.new, by)
    return done


def _hand_over_pairs(old: Entry, new: Entry) -> None:
    still_older = list(Replacement.objects.undecided().filter(new=old))
    for pair in still_older:
        pair.pk, pair.new, pair.new_digest = None, new, new.digest
    Replacement.objects.bulk_create(still_older, ignore_conflicts=True)


def _hand_over_standing(old: Entry, new: Entry, by: Provenance) -> None:
    """The newer fact takes the older one's place, unless it is private or has a class already."""
    heir = Entry.objects.filter(id=new.id)
    if old.pinned:
        entries_pin(heir, pinned=True)
    if not heir.public().filter(policy=Policy.MANUAL).exists():
        return
    # Left in its chat's pool, it would be missing from the project that had the older one.
    joins = old.pool.kind == Pool.Kind.PROJECT and new.pool.kind == Pool.Kind.CHAT
    if joins or old.policy == Policy.PROJECT:
        entries_move(heir, old.pool_id)
    if old.reach != Reach.PRIVATE:
        entry_revise(heir.get(), by, policy=old.policy)
    elif not new.privacy_chosen:
        entry_revise(heir.get(), by, private=True)
