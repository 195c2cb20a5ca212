"""DSH's slash commands. Plain input gets text for people, and JSON input gets JSON."""

import json
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from artifacts.services import artifact_save
from dsh_bridge import tool, wording
from injections.conversations import conversation_seen
from injections.diff import diff_take
from memories.errors import Invalid, NameInUse, Refusal, StaleVersion
from memories.models import Entry, Source
from memories.services.entries import Provenance, fact_write
from memories.transactions import writing

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

MAX_PUSHED_LINES = 500


class Outcome(TypedDict):
    kind: Literal["success", "error"]
    text: str


class Call(NamedTuple):
    conversation: str
    input: str
    # The conversation's last complete answer, which only the host knows.
    answer: str = ""

    @property
    def by(self) -> Provenance:
        return Provenance(Source.DSH, self.conversation)


class Command(NamedTuple):
    run: Callable[[Call], Outcome]
    description: "StrOrPromise"
    hint: "StrOrPromise" = ""


def run_command(name: str, call: Call) -> Outcome:
    try:
        return COMMANDS[name].run(call._replace(input=call.input.strip()))
    except Refusal as refusal:
        return _error(str(refusal))


def _list(call: Call) -> Outcome:
    if call.input.startswith("{"):
        return _as_json(call, "list")
    words, options = _split_options(call.input, "offset", "revision")
    found = tool.look_up({"action": "list", "query": words, **options})
    if found["kind"] != "catalog":
        return _error(found["error"])
    return _success(wording.catalog(found, words))


def _read(call: Call) -> Outcome:
    if not call.input:
        raise Invalid(_("Give a memory's name or ref: /ecolink-read NAME"))
    # A name may look like anything, JSON and options included.
    is_name = Entry.objects.live().filter(key=call.input).exists()
    if call.input.startswith("{") and not is_name:
        return _as_json(call, "read")
    name, options = _split_options(call.input, *([] if is_name else ["offset", "version"]))
    found = tool.look_up({"action": "read", "key": name, **options})
    if found["kind"] == "ambiguous":
        return _success(wording.candidates(found))
    return _error(found["error"]) if "error" in found else _success(wording.page(found))


def _diff(call: Call) -> Outcome:
    diff = diff_take(conversation_seen(call.conversation, Source.DSH))
    if call.input.startswith("{"):
        return _success(tool.as_json({"kind": "diff", **diff}))
    return _success(wording.diff(diff))


def _push(call: Call) -> Outcome:
    lines = [line for line in map(str.strip, re.split("[\r\n]", call.input)) if line]
    if not lines:
        raise Invalid(_("Give the facts to remember, one a line: /ecolink-push LINES"))
    if len(lines) > MAX_PUSHED_LINES:
        raise Invalid(_("Push at most %(limit)d lines at a time."), limit=MAX_PUSHED_LINES)
    with writing():
        added = sum(fact_write(line, call.by)[1] for line in lines)
    return _success(wording.pushed(added, len(lines) - added))


def _save(call: Call) -> Outcome:
    name, options = _split_options(call.input, "replace")
    if not name:
        raise Invalid(_("Give a name for the answer: /ecolink-save NAME"))
    if not call.answer:
        raise Invalid(_("This conversation has no complete answer yet."))
    try:
        saved = artifact_save(
            name, call.answer, call.by, expected_version=options.get("replace", "")
        )
    except (NameInUse, StaleVersion) as conflict:
        return _error(wording.name_in_use(name, conflict.details["version"]))
    return _success(wording.saved(saved.entry))


def _as_json(call: Call, action: str) -> Outcome:
    try:
        found = tool.look_up(json.loads(call.input) | {"action": action})
    except (ValueError, RecursionError):
        found = tool.failure_of(Invalid(_("The input starts with “{” but is not valid JSON.")))
    text = tool.as_json(found)
    return _error(text) if found["kind"] in {"error", "missing"} else _success(text)


def _split_options(text: str, *names: str) -> tuple[str, dict[str, Any]]:
    """Take `--name value` pairs off the end, leaving the spaces of what comes before alone."""
    options: dict[str, Any] = {}
    while len(parts := text.rsplit(maxsplit=2)) > 1:
        *rest, flag, value = parts
        if not flag.startswith("--") or flag[2:] not in names or flag[2:] in options:
            break
        text, options[flag[2:]] = "".join(rest), value
    return text, options


def _success(text: str) -> Outcome:
    return {"kind": "success", "text": text}


def _error(text: str) -> Outcome:
    return {"kind": "error", "text": text}


COMMANDS = {
    "ecolink-list": Command(
        _list, gettext_lazy("List memories, or search them."), gettext_lazy("words to search for")
    ),
    "ecolink-read": Command(
        _read, gettext_lazy("Read a memory."), gettext_lazy("its ref, id or whole name")
    ),
    "ecolink-diff": Command(
        _diff, gettext_lazy("Show which memories were added, changed or deleted.")
    ),
    "ecolink-push": Command(
        _push, gettext_lazy("Remember facts in the shared pool."), gettext_lazy("one fact a line")
    ),
    "ecolink-save": Command(
        _save, gettext_lazy("Save the last answer as an artifact."), gettext_lazy("a name for it")
    ),
}
