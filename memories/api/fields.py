"""Serializer fields that do not guess: DRF's own trim text and turn 5 into "5"."""

from collections.abc import Iterator
from typing import Any

from rest_framework import serializers
from rest_framework.settings import api_settings

from memories.text import check_storable


class Text(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, **options)
        # `check_storable` finds the same characters, faster, and says where they are.
        self.validators = [check for check in self.validators if hasattr(check, "limit_value")]

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return check_storable(data)


class Flag(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid", input=data)
        return data


class Count(serializers.IntegerField):
    """An offset or a limit. A database takes no position past 32 bits, and no text is as long."""

    CEILING = 2**30

    def __init__(self, *, min_value: int = 0, **options: Any) -> None:
        super().__init__(min_value=min_value, **options)

    def to_internal_value(self, data: Any) -> int:
        return min(super().to_internal_value(data), self.CEILING)


def describe_invalid(error: serializers.ValidationError) -> str:
    """One line that names each wrong field."""
    return " ".join(_problems(error.detail, ""))


def _problems(detail: Any, path: str) -> Iterator[str]:
    if isinstance(detail, dict):
        for field, inner in detail.items():
            step = "" if field == api_settings.NON_FIELD_ERRORS_KEY else f".{field}"
            yield from _problems(inner, path + step)
    elif isinstance(detail, list):
        for inner in detail:
            yield from _problems(inner, path)
    else:
        # Cut, since DRF's messages quote the input, which may be megabytes long.
        yield f"{path.lstrip('.')}: {detail}".removeprefix(": ")[:300]
