"""What an import did, or would do."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.db import models
from django.utils.text import get_text_list
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

# Told the stage's name, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


def unseen(_stage: str, _done: int, _total: int) -> None:
    """Progress that nobody watches."""


class Format(models.TextChoices):
    ECOLINK = "ecolink", _("an Ecolink export")
    DSH_ECOLINK = "dsh-ecolink", _("dsh-ecolink's memories")
    KEYED_FACTS = "dsm", _("a DSM or Better DeepSeek memory file")
    DEEPSEEK_PLUS = "deepseek++", _("DeepSeek++'s memories")
    MCP_MEMORY = "mcp-memory", _("the MCP memory server's file")
    MARKDOWN = "markdown", pgettext_lazy("format", "Markdown")
    DEEPSEEK = "deepseek", _("a DeepSeek account export")


class Count(models.TextChoices):
    FACTS = "facts", _("Facts added")
    ARTIFACTS = "artifacts", _("Artifacts added")
    PRIVATE = "private", _("Of these, private")
    CLASSIFIED = "classified", _("Of these, opening conversations by themselves")
    ARCHIVED = "archived", _("Of these, archived")
    TRASHED = "trashed", _("Of these, in the trash")
    VERSIONS = "earlierVersions", _("Earlier versions kept")
    UPDATED = "updated", _("Memories given a newer text")
    SUGGESTIONS = "suggestions", _("Suggestions added for review")
    POOLS = "pools", _("Pools added")
    CHATS = "chats", _("Chats read")
    UNCHANGED = "unchanged", _("Already here, or erased earlier")
    LEFT_OUT = "leftOut", _("Left out (see the notes)")


@dataclass
class Report:
    dry_run: bool = False
    formats: set[Format] = field(default_factory=set)
    counts: Counter[Count] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def count(self, what: Count, number: int = 1) -> None:
        self.counts[what] += number

    def note(self, template: str, **details: object) -> None:
        self.notes.append(template % details)

    def leave_out(self, template: str, **details: object) -> None:
        self.count(Count.LEFT_OUT)
        self.note(template, **details)

    def headline(self) -> str:
        if self.dry_run:
            template = _("Read %(format)s. This is a trial run: nothing was changed.")
        elif any(self.counts[what] for what in _ADDITIONS):
            template = _("Imported %(format)s.")
        else:
            template = _("Read %(format)s, and found no new memories.")
        read = get_text_list([one.label for one in Format if one in self.formats], _("and"))
        return template % {"format": read}

    def rows(self) -> list[tuple[str, int]]:
        return [(str(what.label), self.counts[what]) for what in Count if self.counts[what]]

    def as_json(self) -> dict[str, Any]:
        formats = [one.value for one in Format if one in self.formats]
        return {
            "format": formats[0],
            "formats": formats,
            "dryRun": self.dry_run,
            "counts": {what.value: self.counts[what] for what in Count},
            "notes": self.notes,
        }


_ADDITIONS = (Count.FACTS, Count.ARTIFACTS, Count.UPDATED, Count.SUGGESTIONS)
