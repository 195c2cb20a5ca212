"""The slash commands' results as plain text. DSH shows them to the user, never to the model."""

from typing import cast

from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from dsh_bridge.tool import Result
from injections.diff import Diff, DiffRow
from memories.models import Entry
from memories.queries.catalog import Catalog
from memories.queries.rows import row_of
from memories.wording import describe_row, describe_span


def catalog(found: Result, words: str) -> str:
    # DSH folds a result to its first words, so the outcome comes first.
    lines = [describe_span(cast("Catalog", found)), *map(describe_row, found["items"])]
    if found["items"]:
        lines += ["", _("These are summaries. For a whole text: /ecolink-read NAME")]
    if found["nextOffset"] is not None:
        options = f"--offset {found['nextOffset']} --revision {found['revision']}"
        lines += [_("Next page:"), " ".join(["/ecolink-list", *words.split(), options])]
    return "\n".join(lines)


def page(found: Result) -> str:
    title = f"{found['key'] or _('(no name)')}  [{found['pool']} · {found['ref']}]"
    if len(found["content"]) < found["totalChars"]:
        span = {
            **found,
            "first": found["offset"] + 1,
            "last": found["offset"] + len(found["content"]),
        }
        title += "  " + _("characters %(first)d-%(last)d of %(totalChars)d") % span
    lines = [title, "", found["content"]]
    if found["nextOffset"] is not None:
        options = f"--offset {found['nextOffset']} --version {found['version']}"
        lines += ["", _("Next page:"), f"/ecolink-read {found['ref']} {options}"]
    return "\n".join(lines)


def candidates(found: Result) -> str:
    return "\n".join([found["error"], *map(describe_row, found["items"])])


def diff(changes: Diff) -> str:
    if not changes["items"]:
        return _("No memory has changed since this conversation last looked.")
    headings = {
        "added": pgettext("diff", "Added (%d)"),
        "changed": pgettext("diff", "Changed (%d)"),
        "deleted": pgettext("diff", "Deleted (%d)"),
    }
    lines = [_("These rows are summaries. For a whole text: /ecolink-read NAME")]
    for change, heading in headings.items():
        if rows := [row for row in changes["items"] if row["change"] == change]:
            lines += ["", heading % len(rows), *map(_diff_row, rows)]
    if remaining := changes["remaining"]:
        more = ngettext("%d more change:", "%d more changes:", remaining) % remaining
        lines += ["", more, "/ecolink-diff"]
    return "\n".join(lines)


def _diff_row(row: DiffRow) -> str:
    if row["entry"] is None:
        return f"{row['ref']}  {_('(erased)')}"
    if "editOffset" not in row:
        return describe_row(row["entry"])
    where = _("(from the latest edit, at character %d)") % (row["editOffset"] + 1)
    return f"{describe_row(row['entry'])} {where}"


def pushed(added: int, known: int) -> str:
    lines = [
        ngettext("Added %d fact to the shared pool.", "Added %d facts to the shared pool.", added)
        % added
    ]
    if known:
        lines.append(ngettext("%d was there already.", "%d were there already.", known) % known)
    return " ".join(lines)


def saved(entry: Entry) -> str:
    outcome = _("Saved “%(name)s” as version %(number)d.")
    return f"{outcome % {'name': entry.key, 'number': entry.number}}\n{describe_row(row_of(entry))}"


def name_in_use(name: str, version: str) -> str:
    question = _("Nothing was saved: “%s” exists. To add a new version and keep the old text:")
    return f"{question % name}\n/ecolink-save {name} --replace {version}"
