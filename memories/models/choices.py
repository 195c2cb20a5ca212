from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _


class Kind(models.TextChoices):
    FACT = "fact", _("Fact")
    ARTIFACT = "artifact", _("Artifact")


class Policy(models.TextChoices):
    MANUAL = "manual", _("Manual")
    PROJECT = "project", _("This project")
    UNIVERSAL = "universal", _("Universal")


class Reach(models.TextChoices):
    """Who gets an entry: its privacy and its class, as the one choice that the user makes."""

    PRIVATE = "private", _("Private")
    MANUAL = "manual", _("Manual")
    PROJECT = "project", _("This project")
    UNIVERSAL = "universal", _("Universal")

    def as_change(self) -> dict[str, Any]:
        private = self == Reach.PRIVATE
        return {"private": private, "policy": Policy.MANUAL if private else Policy(self.value)}


class Importance(models.TextChoices):
    ALWAYS = "always", _("Who you are")
    CALLED = "called", _("Circumstances")


class Source(models.TextChoices):
    """The interface through which a change arrived."""

    WEB = "web", _("Web chat")
    DSH = "dsh", _("DSH")
    MCP = "mcp", _("MCP")
    ADMIN = "admin", _("Admin")
    CLI = "cli", _("Command line")
    API = "api", _("API")
    IMPORT = "import", _("Import")
    MERGE = "merge", _("Compression")


class Fate(models.TextChoices):
    """Why a version is none to return to, when a later one is taken back."""

    # By the user, or by regenerating its answer.
    UNDONE = "undone"
    # To another project, with its chat.
    MOVED = "moved"
    # It only repeats an earlier one, in place of a text that was taken back.
    REPEATED = "repeated"
