"""DSH's slash commands. Plain input gets text for people, and JSON input gets JSON.

DSH may upload their output with its log, so they show only what any model may see.
"""

import json
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from artifacts.services import artifact_save
from dsh_bridge import tool, wording
from dsh_bridge.asker import Asker
from dsh_bridge.workspaces import home_of
from injections.diff import diff_take
from injections.models import Conversation
from memories.database.transactions import wait_for_records, writing
from memories.errors import Busy, Invalid, NameInUse, NameUnavailable, Refusal, StaleVersion
from memories.models import Source
from memories.queries.audience import ANY_MODEL
from memories.services.entries import Provenance, fact_write

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

MAX_PUSHED_LINES = 500
_PATIENCE_SECONDS = 60
_OPTION = re.compile(r"(?<!\S)--(?P<name>[a-z]+)\s+(?=\S)")
_QUOTES = {'""', "''", "“”", "‘’", "「」", "『』"}


class Outcome(TypedDict):
    kind: Literal["success", "error"]
    text: str


class Call(NamedTuple):
    conversation: Conversation
    input: str
    # The conversation's last complete answer, which only the host knows.
    answer: str = ""
    answer_is_last: bool = True

    @property
    def by(self) -> Provenance:
        return Provenance(Source.DSH, self.conversation.handle)

    def look_up(self, arguments: object) -> tool.Result:
        return tool.look_up(arguments, Asker.of(self.conversation.handle))


class Command(NamedTuple):
    run: Callable[[Call], Outcome]
    description: "StrOrPromise"
    hint: "StrOrPromise" = ""
    # The plugin never repeats one that does.
    changes: bool = False


def run_command(name: str, call: Call) -> Outcome:
    try:
        return COMMANDS[name].run(call._replace(input=call.input.strip()))
    except Refusal as refusal:
        return _error(str(refusal))


def _list(call: Call) -> Outcome:
    if call.input.startswith("{"):
        return _as_json(call, "list")
    words, options = _split_options(call.input, "pool", "since", "offset", "revision")
    found = call.look_up({"action": "list", "query": words, **options})
    if found["kind"] != "catalog":
        return _error(wording.failure(found))
    return _success(wording.catalog(found, words, options))


def _read(call: Call) -> Outcome:
    if not call.input:
        raise Invalid(_("Give a memory's name or ref: /ecolink-read NAME"))
    # A name may look like anything, JSON and options included.
    is_name = ANY_MODEL.entries().filter(key=call.input).exists()
    if call.input.startswith("{") and not is_name:
        return _as_json(call, "read")
    flags = "query", "pool", "offset", "version"
    name, options = (call.input, {}) if is_name else _split_options(call.input, *flags)
    found = call.look_up({"action": "read", "key": name, **options})
    if found["kind"] == "ambiguous":
        return _success(wording.candidates(found))
    return _error(wording.failure(found)) if "error" in found else _success(wording.page(found))


def _diff(call: Call) -> Outcome:
    diff = diff_take(call.conversation, Asker.of(call.conversation.handle))
    if call.input.startswith("{"):
        return _success(tool.as_json({"kind": "diff", **diff}))
    return _success(wording.diff(diff))


def _push(call: Call) -> Outcome:
    lines = [line for line in map(str.strip, re.split("[\r\n]", call.input)) if line]
    if not lines:
        raise Invalid(_("Give the facts to remember, one a line: /ecolink-push LINES"))
    if len(lines) > MAX_PUSHED_LINES:
        raise Invalid(_("Push at most %(limit)d lines at a time."), limit=MAX_PUSHED_LINES)
    pool_id = _home(call)
    with writing():
        written = [fact_write(line, call.by, pool_id=pool_id) for line in lines]
    # Even that a private fact was there already is not to be told.
    added = [fact for fact, is_new in written if is_new or not fact.is_public]
    return _success(wording.pushed(added, len(lines) - len(added), written[0][0].pool))


def _save(call: Call) -> Outcome:
    name, options = _split_options(call.input, "replace", "answer")
    if not name:
        raise Invalid(_("Give a name for the answer: /ecolink-save NAME"))
    if options.get("answer", "earlier") != "earlier":
        raise Invalid(_("Only “earlier” may follow --answer."))
    if not call.answer:
        raise Invalid(_("This conversation has no complete answer yet."))
    if not call.answer_is_last and "answer" not in options:
        return _error(wording.unfinished(name, call.answer, options))
    try:
        saved = artifact_save(
            name,
            call.answer,
            call.by,
            pool_id=_home(call),
            expected_version=options.get("replace", ""),
        )
    except (NameInUse, StaleVersion) as conflict:
        if not ANY_MODEL.entries().filter(ref=conflict.details["ref"]).exists():
            raise NameUnavailable from None
        return _error(wording.name_in_use(name, options | {"replace": conflict.details["version"]}))
    return _success(wording.saved(saved.entry))


def _home(call: Call) -> str:
    # A new project's pool may be among the records that wait for another writer.
    if not wait_for_records(_PATIENCE_SECONDS):
        raise Busy
    return home_of(call.conversation)


def _as_json(call: Call, action: str) -> Outcome:
    try:
        found = call.look_up(json.loads(call.input) | {"action": action})
    except (ValueError, RecursionError):
        found = tool.failure_of(Invalid(_("The input starts with “{” but is not valid JSON.")))
    text = tool.as_json(found)
    return _error(text) if found["kind"] in {"error", "missing"} else _success(text)


def _split_options(text: str, *names: str) -> tuple[str, dict[str, str]]:
    """Take `--name value` pairs off the end. The spaces within a value or the rest stay."""
    options: dict[str, str] = {}
    for flag in reversed(list(_OPTION.finditer(text))):
        if flag["name"] in names and flag["name"] not in options:
            options[flag["name"]] = _unquoted(text[flag.end() :])
            text = text[: flag.start()].rstrip()
    return _unquoted(text), options


def _unquoted(text: str) -> str:
    """People quote a name that has spaces, as they would in a shell."""
    ends, inside = text[:1] + text[1:][-1:], text[1:-1]
    is_quoted = ends in _QUOTES and not set(ends) & set(inside)
    return inside.strip() if is_quoted else text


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
        _diff, gettext_lazy("Show which memories were added, changed or deleted."), changes=True
    ),
    "ecolink-push": Command(
        _push,
        gettext_lazy("Remember facts in this project."),
        gettext_lazy("one fact a line"),
        changes=True,
    ),
    "ecolink-save": Command(
        _save,
        gettext_lazy("Save the last answer as an artifact."),
        gettext_lazy("a name for it"),
        changes=True,
    ),
}
