from memories.models.changes import Change
from memories.models.choices import Fate, Importance, Kind, Policy, Reach, Source
from memories.models.entries import UNDATED, ClassificationChange, Entry, Version
from memories.models.harvest import HarvestedMessage, Mention, Preferences, Suggestion, Tombstone
from memories.models.meaning import Embedding, Replacement
from memories.models.merges import Merge, MergeMember
from memories.models.pools import SHARED, Pool
from memories.models.search import IndexPosition

__all__ = [
    "SHARED",
    "UNDATED",
    "Change",
    "ClassificationChange",
    "Embedding",
    "Entry",
    "Fate",
    "HarvestedMessage",
    "Importance",
    "IndexPosition",
    "Kind",
    "Mention",
    "Merge",
    "MergeMember",
    "Policy",
    "Pool",
    "Preferences",
    "Reach",
    "Replacement",
    "Source",
    "Suggestion",
    "Tombstone",
    "Version",
]
