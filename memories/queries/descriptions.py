"""Rows and catalogs as plain text for people, shared by the command line and DSH's commands."""

from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from memories.models import Kind, Policy
from memories.queries.pages import Citation
from memories.queries.rows import Row

if TYPE_CHECKING:
    from memories.queries.catalog import Catalog


def describe_row(row: Row) -> str:
    traits = [
        row["pool"],
        str(Kind(row["kind"]).label),
        str(Policy(row["injectionPolicy"]).label),
        *([_("private")] if row["private"] else []),
        *([_("archived")] if row["archived"] else []),
        _("%(chars)d chars") % row,
    ]
    summary = " ".join(row["preview"].split()) + ("…" if row["partial"] else "")
    name = row["key"] or _("(no name)")
    return f"{row['ref']}  {name}  [{' · '.join(traits)}]\n    {summary}"


def describe_span(catalog: "Catalog") -> str:
    if not catalog["items"]:
        return _("No memories found.")
    return _("%(first)d-%(last)d of %(total)d") % {
        "first": catalog["offset"] + 1,
        "last": catalog["offset"] + len(catalog["items"]),
        "total": catalog["total"],
    }


def describe_source(source: Citation) -> str:
    return f"[{source['index']}] {source['title']} {source['url']}"
