"""The event stream in which an answer arrives: patches that build one message."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from artifacts.deepseek.messages import Answer, Chat, Problem, is_refusal, read_answer
from artifacts.deepseek.values import as_dict, as_id, as_text, parse_json
from memories.text import unified_line_ends

_MAX_DEPTH = 16
# A patch to any other field cannot change the answer, so one that does not apply is harmless.
_TELLING_FIELDS = {"response", "fragments", "content", "type", "status"}


def decode_stream(raw: str) -> Chat:
    """A chat of exactly one answer, from a whole or partial response body."""
    raw = raw.removeprefix("\ufeff")
    stream = _Stream()
    for name, data in _events(raw):
        stream.take(name, data)
    answer = stream.answer() or Answer(stream.ready_id(), problem=stream.silence(raw))
    return Chat(title=stream.title, answers=[answer], branch=[answer] if answer.complete else [])


def _events(raw: str) -> Iterator[tuple[str, str]]:
    name = ""
    data: list[str] = []
    # Not `splitlines`, which also cuts at U+2028. What follows the last line end is unfinished.
    for line in unified_line_ends(raw).split("\n")[:-1]:
        if not line:
            if data:
                yield name, "\n".join(data)
            name, data = "", []
        elif line.startswith("data:"):
            data.append(line[5:])
        elif line.startswith("event:"):
            name = line[6:].strip()


@dataclass
class _Cursor:
    """A patch inherits the path and the operation that it leaves out."""

    path: tuple[str, ...] = ()
    operation: Any = "SET"


@dataclass
class _Growing:
    """A string that is being appended to. Joining it each time would take quadratic time."""

    pieces: list[str]


class _Unreadable(Exception):
    pass


class _Stream:
    def __init__(self) -> None:
        self.root: dict[str, Any] = {}
        self.cursor = _Cursor()
        self.ready: dict[str, Any] = {}
        self.title = ""
        self.failed = self.unreadable = self.discarded = False

    def take(self, name: str, data: str) -> None:
        event = parse_json(data)
        if name in ("", "message"):
            try:
                if data.strip() not in ("", "[DONE]"):
                    self._patch(event, (), self.cursor, depth=0)
            except _Unreadable:
                self.unreadable = True
        elif name == "ready":
            self.ready = as_dict(event)
        elif name == "title":
            self.title = as_text(as_dict(event).get("content"))
        elif name in ("hint", "toast") and as_dict(event).get("type") == "error":
            self.failed = True
            self.discarded = bool(event.get("clear_response"))

    def ready_id(self) -> int | str | None:
        return as_id(self.ready.get("response_message_id"))

    def answer(self) -> Answer | None:
        message = self.root.get("response")
        if not isinstance(message, dict):
            return None
        _finish_strings(message)
        if isinstance(message.get("fragments"), list):
            for fragment in message["fragments"]:
                _finish_strings(as_dict(fragment))
        answer = read_answer(message, self.ready_id() or message.get("message_id"))
        problem = answer.problem
        if self.failed:
            problem = Problem.FAILED
        elif self.unreadable and problem in (None, Problem.UNFINISHED, Problem.EMPTY):
            problem = Problem.UNKNOWN_FORMAT
        elif problem is Problem.UNFINISHED:
            problem = Problem.TRUNCATED
        parent_id = as_id(self.ready.get("request_message_id")) or answer.parent_id
        return replace(answer, problem=problem, parent_id=parent_id, accepted=not self.discarded)

    def silence(self, raw: str) -> Problem:
        """Why the stream held no message."""
        if self.failed:
            return Problem.FAILED
        if is_refusal(parse_json(raw)):
            return Problem.REFUSED
        began_well = self.ready or "event: ready".startswith(raw.strip()[:12])
        understood = began_well and not self.unreadable and not self.root
        return Problem.TRUNCATED if understood else Problem.UNKNOWN_FORMAT

    def _patch(self, patch: Any, base: tuple[str, ...], cursor: _Cursor, depth: int) -> None:
        if not isinstance(patch, dict) or depth > _MAX_DEPTH:
            raise _Unreadable
        if "v" not in patch:
            # Harmless beside patches; in place of them it is another protocol.
            if patch and not self.root:
                raise _Unreadable
            return
        value = patch["v"]
        if "p" in patch:
            cursor.path = _steps(patch["p"])
        elif not depth and isinstance(value, dict) and "response" in value:
            cursor.path, cursor.operation = (), "SET"
        cursor.operation = patch.get("o", cursor.operation)
        path, operation = base + cursor.path, cursor.operation
        if operation == "BATCH":
            if isinstance(value, list) and all("v" in as_dict(item) for item in value):
                inner = _Cursor()
                for item in value:
                    self._patch(item, path, inner, depth + 1)
                return
            operation = "SET"
        self._apply(path, operation, value)

    def _apply(self, path: tuple[str, ...], operation: Any, value: Any) -> None:
        if not path:
            if not isinstance(value, dict):
                raise _Unreadable
            self.root.update(value)
            return
        try:
            holder: Any = self.root
            for step in path[:-1]:
                holder = holder[_slot(holder, step)]
            slot = _slot(holder, path[-1])
            # A status is never added to, though it may inherit APPEND from the text before it.
            if operation == "APPEND" and slot != "status":
                old = holder.get(slot) if isinstance(holder, dict) else holder[slot]
                value = _appended(old, value)
            elif operation not in ("SET", "APPEND"):
                raise ValueError(operation)
            holder[slot] = value
        except (LookupError, TypeError, ValueError) as error:
            if all(step in _TELLING_FIELDS or step.lstrip("-").isdigit() for step in path):
                raise _Unreadable from error


def _steps(path: Any) -> tuple[str, ...]:
    if not isinstance(path, str) or len(path) > 200:
        raise _Unreadable
    return tuple(step for step in path.split("/") if step)


def _slot(holder: Any, step: str) -> Any:
    if isinstance(holder, dict):
        return step
    if isinstance(holder, list):
        return int(step)
    raise TypeError(step)


def _appended(old: Any, value: Any) -> Any:
    if isinstance(old, _Growing) and isinstance(value, str):
        old.pieces.append(value)
        return old
    if isinstance(old, str) and isinstance(value, str):
        return _Growing([old, value])
    if isinstance(old, list):
        old.extend(value if isinstance(value, list) else [value])
        return old
    if old is None:
        return value
    raise TypeError(value)


def _finish_strings(fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if isinstance(value, _Growing):
            fields[name] = "".join(value.pieces)
