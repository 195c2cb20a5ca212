"""Proposing merges of equal and near-equal facts, without a model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from memories.apart import run_apart
from memories.compression.cautions import Caution, cautions_of
from memories.compression.facts import Fact, best_home_first, facts_of, mergeable
from memories.compression.neighbours import near_pairs
from memories.compression.progress import Progress, Relayed
from memories.compression.proposals import MAX_MEMBERS, Draft, declined_groups, merges_propose
from memories.compression.words import gist
from memories.models import Merge

# Up to this, a search takes less time than starting a process, and little memory.
FEW_FACTS = 5000


class KeptApart:
    """Families of facts that rejected proposals link. Two of one family never meet again."""

    def __init__(self, groups: Iterable[frozenset[int]]) -> None:
        self._families: dict[int, list[int]] = {}
        for group in groups:
            self.link(group)

    def link(self, entry_ids: Iterable[int]) -> None:
        families = {self.family(one): self._families.get(one, [one]) for one in entry_ids}
        *smaller, largest = sorted(families.values(), key=len)
        for family in smaller:
            largest.extend(family)
            self._families.update(dict.fromkeys([largest[0], *family], largest))

    def family(self, entry_id: int) -> int:
        return self._families.get(entry_id, [entry_id])[0]

    def split(self, facts: list[Fact]) -> Iterable[list[Fact]]:
        seen: Counter[int] = Counter()
        groups = defaultdict(list)
        for fact in facts:
            seen[self.family(fact.id)] += 1
            groups[seen[self.family(fact.id)]].append(fact)
        return groups.values()


def duplicates_propose(progress: Progress | None = None) -> int:
    """Replace the last search's waiting proposals, and count the new ones."""
    progress = progress or Progress()
    if mergeable().count() <= FEW_FACTS:
        return _search(progress)
    return run_apart(_search_and_tell, progress.follow)


def _search_and_tell(progress: Callable[[int, int], object]) -> int:
    return _search(Relayed(progress))


def _search(progress: Progress) -> int:
    searched = Merge.objects.exclude(method=Merge.Method.MODEL)
    apart = KeptApart(declined_groups(searched))
    facts = best_home_first(facts_of(mergeable()))
    progress.total = 3 * len(facts)
    alike = defaultdict(list)
    for fact in facts:
        progress.step()
        alike[gist(fact.content)].append(fact)
    progress.total = len(facts) + 2 * len(alike)

    drafts = [draft for group in alike.values() if group[1:] for draft in _repeats(group, apart)]
    firsts = [group[0] for group in alike.values()]
    drafts.extend(_near_repeats(firsts, near_pairs(list(alike), progress.step), apart))
    return merges_propose(drafts, superseding=searched)


def _repeats(facts: list[Fact], apart: KeptApart) -> Iterator[Draft]:
    """Merge facts of one gist in rounds, so that a doubtful member holds up no safe merge.

    The fact that stays goes on to the next round. Its text is unchanged, so those can overlap.
    """
    names = {fact.pool_id: fact.key for fact in reversed(facts)}
    rounds: list[Callable[[Fact], Hashable]] = [
        lambda fact: (fact.pool_id, fact.key or names[fact.pool_id]),
        lambda fact: (fact.key or "").lower(),
        lambda _fact: None,
    ]
    for label in rounds:
        labelled = defaultdict(list)
        for fact in facts:
            labelled[label(fact)].append(fact)
        groups = [group for same in labelled.values() for group in apart.split(same)]
        for stays, *others in groups:
            # From here on it stands for the others, and so inherits their rejections.
            apart.link(fact.id for fact in [stays, *others])
            for start in range(0, len(others), MAX_MEMBERS - 1):
                yield _draft([stays, *others[start : start + MAX_MEMBERS - 1]], stays.content)
        facts = best_home_first(group[0] for group in groups)


def _near_repeats(
    facts: list[Fact], pairs: Iterable[tuple[int, int]], apart: KeptApart
) -> Iterator[Draft]:
    """Only pairs: a chain of small differences can end far from where it began."""
    paired: set[int] = set()
    for one, other in pairs:
        pair = [facts[one], facts[other]]
        if paired.isdisjoint((one, other)) and len({apart.family(fact.id) for fact in pair}) > 1:
            paired.update((one, other))
            yield _draft(pair, _better_text(pair))


def _better_text(pair: list[Fact]) -> str:
    """The newer text, unless the older one says all of that and more."""
    older, newer = (fact.content for fact in sorted(pair, key=lambda f: (f.timestamp, f.id)))
    says_more = Counter(gist(older)) > Counter(gist(newer))
    return older if says_more and Caution.NEGATION not in cautions_of(pair, newer) else newer


def _draft(facts: list[Fact], content: str) -> Draft:
    equal = all(fact.content == content for fact in facts)
    return Draft.of(facts, content, Merge.Method.EQUAL if equal else Merge.Method.SIMILAR)
