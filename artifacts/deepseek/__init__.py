"""Reading what DeepSeek's web chat sends and exports. Nothing here touches the database.

No input raises: what cannot be read comes back with a `Problem`.
"""

from artifacts.deepseek.chats import decode_export, decode_history
from artifacts.deepseek.citations import Citation
from artifacts.deepseek.matching import answers_showing, without_markup
from artifacts.deepseek.messages import Answer, Chat, Problem
from artifacts.deepseek.names import suggest_name
from artifacts.deepseek.stream import decode_stream

__all__ = [
    "Answer",
    "Chat",
    "Citation",
    "Problem",
    "answers_showing",
    "decode_export",
    "decode_history",
    "decode_stream",
    "suggest_name",
    "without_markup",
]
