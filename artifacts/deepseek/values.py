"""Reading JSON of any shape without raising."""

import json
from datetime import UTC, datetime
from typing import Any

MessageId = int | str


def parse_json(text: str) -> Any:
    """The value, or None for anything that is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_dicts(value: Any) -> list[dict[str, Any]]:
    return [as_dict(item) for item in value] if isinstance(value, list) else []


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def as_id(value: Any) -> MessageId | None:
    if type(value) is int or (isinstance(value, str) and value.isprintable()):
        return value
    return None


def as_time(value: Any) -> datetime | None:
    """From seconds since 1970, or from ISO 8601."""
    try:
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        return datetime.fromtimestamp(value, UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return None
