"""The API speaks JSON in UTF-8, whatever a client's headers say."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import IO, Any

from django.utils.translation import gettext as _
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

MAX_VALUES = 100_000
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def _holds_too_many_values(data: bytes) -> bool:
    """Each `{},` is three bytes to send and seventy to hold, so size alone does not cap memory."""
    return data.count(b",") > MAX_VALUES and _STRING.sub(b"", data).count(b",") > MAX_VALUES


class JSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None
    ) -> Mapping[str, Any]:
        data = stream.read()
        if _holds_too_many_values(data):
            raise ParseError(_("The body holds more than %d values.") % MAX_VALUES)
        try:
            body = json.loads(data.decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise ParseError(_("The body is not valid JSON: %s") % error) from error
        if not isinstance(body, dict):
            raise ParseError(_("The body must be a JSON object."))
        return body


class JSONRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"

    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None
    ) -> bytes:
        if data is None:
            return b""
        # "replace": a refusal may quote input that holds half of a surrogate pair.
        return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


class AlwaysJSON(BaseContentNegotiation):
    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        return next(iter(parsers))

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return next(iter(renderers)), JSONRenderer.media_type
