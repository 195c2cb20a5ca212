"""Editing DSH's list of plugin rows.

The file is the user's. A YAML library would write all of it afresh, so the parser only finds
positions here, and every character outside our own rows stays as it was.
"""

import json
from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from memories.errors import Invalid

ROW_ID = "ecolink"
ORIGINAL_ROW_ID = "ecolink-adapter"
_OUR_MARK = "# added by ecolink"


class UnreadablePatch(Invalid):
    code = "unreadable_patch"
    template = _(
        "DSH's cordis.patch.yml is not a YAML list of rows (see line %(line)d), so nothing was"
        " changed. Correct it, then try again."
    )


def plugin_url(text: str) -> str | None:
    """Where the file has DSH load the plugin from, if it does."""
    return next((_scalar(row, "name") for _rows, row in _inserted(text, ROW_ID)), None)


def inserts_original(text: str) -> bool:
    return any(_inserted(text, ORIGINAL_ROW_ID))


def disables_original(text: str) -> bool:
    rows = _overrides(text, ORIGINAL_ROW_ID)
    return [value for row in rows if (value := _scalar(row, "disabled"))][-1:] == ["true"]


def with_plugin(text: str, url: str) -> str:
    """Our row goes first, since an override applies only to rows above it."""
    for _rows, row in _inserted(text, ROW_ID):
        if name := _field(row, "name"):
            return text[: name.start_mark.index] + json.dumps(url) + text[name.end_mark.index :]
    text = without_plugin(text)
    block = f"- insert:\n    - id: {ROW_ID}\n      name: {json.dumps(url)}\n"
    flow = json.dumps({"insert": [{"id": ROW_ID, "name": url}]})
    return _add(text, block, flow, first=True)


def with_original_disabled(text: str) -> str:
    row = f"{{id: {ORIGINAL_ROW_ID}, disabled: true}}"
    return _add(text, f"- {row}  {_OUR_MARK}\n", f"{row} {_OUR_MARK}\n", first=False)


def without_plugin(text: str) -> str:
    for patch, row in _inserted(text, ROW_ID):
        siblings = _field(patch, "insert")
        assert isinstance(siblings, SequenceNode)  # noqa: S101
        alone = len(siblings.value) == 1
        return without_plugin(_cut(text, *((_rows(text), patch) if alone else (siblings, row))))
    return text


def with_original_restored(text: str) -> str:
    for row in _overrides(text, ORIGINAL_ROW_ID):
        before, after = text[: _end(row)], text[_end(row) :]
        if after.lstrip(" ").startswith(_OUR_MARK):
            unmarked = before + after.lstrip(" ").removeprefix(_OUR_MARK)
            return _cut(unmarked, _rows(text), row)
    return text


def _rows(text: str) -> SequenceNode:
    try:
        root = YAML(typ="safe", pure=True).compose(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise UnreadablePatch(line=mark.line + 1 if mark else 1) from error
    if root is None or (isinstance(root, ScalarNode) and not root.value):
        return SequenceNode("", [])
    if not isinstance(root, SequenceNode):
        raise UnreadablePatch(line=root.start_mark.line + 1)
    return root


def _field(row: Node, name: str) -> Node | None:
    pairs = row.value if isinstance(row, MappingNode) else []
    return next((value for key, value in pairs if key.value == name), None)


def _scalar(row: Node, name: str) -> str:
    return str(field.value) if isinstance(field := _field(row, name), ScalarNode) else ""


def _overrides(text: str, row_id: str) -> list[Node]:
    return [row for row in _rows(text).value if _scalar(row, "id") == row_id]


def _inserted(text: str, row_id: str) -> Iterator[tuple[Node, Node]]:
    for patch in _rows(text).value:
        if isinstance(rows := _field(patch, "insert"), SequenceNode):
            yield from ((patch, row) for row in rows.value if _scalar(row, "id") == row_id)


def _end(node: Node) -> int:
    """Where a node's last value ends. A block's own end lies past the comments that follow it."""
    if isinstance(node, ScalarNode) or getattr(node, "flow_style", False):
        return int(node.end_mark.index)
    last = node.value[-1]
    return max(_end(last[1] if isinstance(node, MappingNode) else last), node.start_mark.index)


def _line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def _line_end(text: str, position: int) -> int:
    return text.find("\n", position - 1) + 1 or len(text)


def _add(text: str, block: str, flow: str, *, first: bool) -> str:
    rows, newline = _rows(text), "\r\n" if "\r\n" in text else "\n"
    if rows.flow_style and rows.value:
        at = rows.start_mark.index + 1 if first else _end(rows.value[-1])
        added = f"{flow}," if first else f", {flow}"
    elif rows.value:
        indent = " " * rows.start_mark.column
        # The block's own end, which is right even where the last value is an alias.
        at = _line_start(text, rows.start_mark.index) if first else rows.end_mark.index
        added = "".join(indent + line for line in block.splitlines(keepends=True))
    else:
        if rows.flow_style:
            head, tail = text[: rows.start_mark.index], text[rows.end_mark.index :]
            text = head + tail.removeprefix(newline)
        at, added = len(text), block
    if added.startswith((" ", "-")) and text[:at] and not text[:at].endswith("\n"):
        added = "\n" + added
    return text[:at] + added.replace("\n", newline) + text[at:]


def _cut(text: str, rows: SequenceNode, row: Node) -> str:
    start, end = row.start_mark.index, _end(row)
    if not rows.flow_style:
        start, end = _line_start(text, text.rfind("-", 0, start)), _line_end(text, end)
    elif text[end:].lstrip().startswith(","):
        end = text.index(",", end) + 1
    elif text[:start].rstrip().endswith(","):
        start = text.rindex(",", 0, start)
        end = len(text) - len(text[end:].removeprefix("\r").removeprefix("\n"))
    rest = text[:start] + text[end:]
    # DSH refuses a file that holds no list.
    is_empty = not (left := _rows(rest)).value and not left.flow_style
    return rest + ("[]\r\n" if "\r\n" in text else "[]\n") if is_empty else rest
