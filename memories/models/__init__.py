from memories.models import meaning
from memories.models.changes import Change
from memories.models.choices import Importance, Kind, Policy, Source
from memories.models.entries import UNDATED, ClassificationChange, Entry, Version
from memories.models.harvest import HarvestedMessage, Preferences, Suggestion, Tombstone
from memories.models.merges import Merge, MergeMember
from memories.models.pools import SHARED, Pool
from memories.models.search import IndexPosition

__all__ = [
    "SHARED",
    "UNDATED",
    "Change",
    "ClassificationChange",
    "Entry",
    "HarvestedMessage",
    "Importance",
    "IndexPosition",
    "Kind",
    "Merge",
    "MergeMember",
    "Policy",
    "Pool",
    "Preferences",
    "Source",
    "Suggestion",
    "Tombstone",
    "Version",
    "meaning",
]
