"""The slash commands' results as plain text. DSH shows them to the user, never to the model."""

from typing import cast

from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from dsh_bridge.tool import Result
from injections.diff import Diff, DiffRow
from memories.markdown import summary
from memories.models import Entry, Pool
from memories.queries.audience import ANY_MODEL
from memories.queries.catalog import Catalog
from memories.queries.descriptions import describe_row, describe_source, describe_span
from memories.queries.rows import row_of


def catalog(found: Result, words: str, options: dict[str, str]) -> str:
    # DSH folds a result to its first words, so the outcome comes first.
    lines = [describe_span(cast("Catalog", found)), *map(describe_row, found["items"])]
    if found["items"]:
        lines += ["", _("These are summaries. For a whole text: /ecolink-read NAME")]
    else:
        lines.append(_("Private memories are never shown here. The sidebar has them."))
    if "note" in found:
        lines.append(found["note"])
    if found["nextOffset"] is not None:
        following = options | {"offset": found["nextOffset"], "revision": found["revision"]}
        lines += [_("Next page:"), _command("list", " ".join(words.split()), following)]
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
    if sources := found.get("sources"):
        lines += ["", *map(describe_source, sources)]
    if found["nextOffset"] is not None:
        following = {"offset": found["nextOffset"], "version": found["version"]}
        lines += ["", _("Next page:"), _command("read", found["ref"], following)]
    return "\n".join(lines)


def candidates(found: Result) -> str:
    return "\n".join([found["error"], *map(describe_row, found["items"])])


def failure(found: Result) -> str:
    return "\n".join(found[part] for part in ("error", "note") if part in found)


def diff(changes: Diff) -> str:
    if not changes["items"] and not changes["remaining"]:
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


def pushed(added: list[Entry], known: int, pool: Pool) -> str:
    outcome = ngettext(
        "Added %(count)d fact to “%(pool)s”.", "Added %(count)d facts to “%(pool)s”.", len(added)
    )
    lines = [outcome % {"count": len(added), "pool": ANY_MODEL.pool_label(pool)}]
    if known:
        lines.append(ngettext("%d was there already.", "%d were there already.", known) % known)
    if private := sum(not fact.is_public for fact in added):
        note = ngettext(
            "%d is private: only the sidebar shows and injects it.",
            "%d are private: only the sidebar shows and injects them.",
            private,
        )
        lines.append(note % private)
    return " ".join(lines)


def saved(entry: Entry) -> str:
    outcome = _("Saved “%(name)s” as version %(number)d.")
    lines = [outcome % {"name": entry.key, "number": entry.number}]
    if entry.is_public:
        lines.append(describe_row(row_of(entry, ANY_MODEL)))
    return "\n".join(lines)


def name_in_use(name: str, options: dict[str, str]) -> str:
    question = _("Nothing was saved: “%s” exists. To add a new version and keep the old text:")
    return f"{question % name}\n{_command('save', name, options)}"


def unfinished(name: str, earlier_answer: str, options: dict[str, str]) -> str:
    question = _(
        "Nothing was saved: the last answer did not finish. To save the last complete one, which"
        " begins “%s”:"
    )
    beginning = " ".join(summary(earlier_answer).split())
    return f"{question % beginning}\n{_command('save', name, options | {'answer': 'earlier'})}"


def _command(verb: str, subject: str, options: dict[str, str]) -> str:
    flags = (f"--{name} {value}" for name, value in options.items())
    return " ".join(filter(None, [f"/ecolink-{verb}", subject, *flags]))
