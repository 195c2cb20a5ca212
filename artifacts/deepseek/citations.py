"""The web pages that a searched answer's `[citation:N]` and `[reference:N]` marks lead to."""

import re
from collections.abc import Iterator
from typing import Any, TypedDict

from artifacts.deepseek.values import as_dict, as_dicts, as_id, as_text
from memories.markdown import CITATION_MARK
from memories.text import storable_name

MAX_CITATIONS = 500
MAX_CITATION_INDEX = 9999
# Any other scheme could run as a script when it is made a link.
WEB_ADDRESS = re.compile(r"\Ahttps?://[^\s\x00-\x1f\x7f\ud800-\udfff]{1,2000}\Z", re.IGNORECASE)

_INDEX = re.compile(r"([0-9]{1,4})(?:\.0)?")
_SEARCHES = ("SEARCH", "TOOL_SEARCH")

Fields = dict[str, Any]


class Citation(TypedDict):
    """Several have one index when a mark stands for a whole search."""

    index: int
    title: str
    url: str


def read_citations(message: Fields, text: str) -> list[Citation]:
    """The pages that `text` cites or, if it cites none, all that the search numbered."""
    marks = {(kind, int(index)) for kind, index in CITATION_MARK.findall(text)}
    kinds = {kind for kind, _index in marks}
    fragments = as_dicts(message.get("fragments"))
    pages = _referenced(fragments) if "reference" in kinds else _numbered(message, fragments)
    cited = {index for _kind, index in marks}
    found: dict[tuple[int, str], Citation] = {}
    for index, page in pages:
        url = as_text(page.get("url"))
        if WEB_ADDRESS.match(url) and (index in cited or not cited):
            title = storable_name(as_text(page.get("title")).encode(errors="replace").decode())
            found.setdefault((index, url), Citation(index=index, title=title, url=url))
        if len(found) == MAX_CITATIONS:
            break
    return sorted(found.values(), key=lambda citation: citation["index"])


def _numbered(message: Fields, fragments: list[Fields]) -> Iterator[tuple[int, Fields]]:
    """`[citation:N]` is a result's `cite_index`. A format without those counts from 1."""
    results = as_dicts(message.get("search_results"))
    for fragment in fragments:
        if fragment.get("type") in _SEARCHES:
            results += as_dicts(fragment.get("results"))
    for position, result in enumerate(results, 1):
        if index := _INDEX.fullmatch(str(result.get("cite_index", position))):
            yield int(index[1]), result


def _referenced(fragments: list[Fields]) -> Iterator[tuple[int, Fields]]:
    """`[reference:N]` is a place in the answer's list of the searches and pages that it used."""
    by_id = {as_id(fragment.get("id")): fragment for fragment in fragments}
    by_id.pop(None, None)
    for fragment in fragments:
        if fragment.get("type") != "RESPONSE":
            continue
        for index, reference in enumerate(as_dicts(fragment.get("references"))[:MAX_CITATIONS]):
            tool = by_id.get(as_id(reference.get("id")), {})
            pages = as_dicts(tool.get("results")) or [as_dict(tool.get("result")) or tool]
            for page in pages[:MAX_CITATIONS]:
                yield index, page
