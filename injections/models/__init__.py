from injections.models.conversations import DEFAULT_BUDGET, Conversation, Host, LeftOut
from injections.models.recalls import MAX_MESSAGE_ID_CHARS, Recall
from injections.models.snapshots import Snapshot

__all__ = [
    "DEFAULT_BUDGET",
    "MAX_MESSAGE_ID_CHARS",
    "Conversation",
    "Host",
    "LeftOut",
    "Recall",
    "Snapshot",
]
