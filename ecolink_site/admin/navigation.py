"""The sidebar."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from memories.compression.proposals import merges_waiting
from memories.models.meaning import Replacement
from memories.queries.suggestions import suggestions_waiting


def sidebar(_request: HttpRequest) -> list[dict[str, Any]]:
    suggested, proposed = suggestions_waiting().count(), merges_waiting().count()
    outdated = Replacement.objects.undecided().count()
    groups = {
        "": [
            _item(_("Home"), "home", "index"),
            _item(_("Memories"), "notes", "memories_entry_changelist"),
            _item(_("Pools"), "folder", "memories_pool_changelist"),
            _item(_("Conversations"), "forum", "injections_conversation_changelist"),
        ],
        _("Tidy up"): [
            _item(_("Review inbox"), "inbox", "memories_suggestion_changelist", suggested),
            _item(_("May be out of date"), "update", "memories_replacement_changelist", outdated),
            _item(_("Compression"), "compress", "memories_merge_changelist", proposed),
            _item(_("Trash"), "delete", "trash"),
        ],
        _("Set up"): [
            _item(_("Import"), "upload", "import"),
            _item(_("Export"), "download", "export"),
            _item(_("Browser extension"), "extension", "extension_setup"),
            _item(_("Connections"), "cable", "ecolink_site_device_changelist"),
            _item(_("Settings"), "settings", "memories_preferences_changelist"),
        ],
    }
    return [{"title": title, "items": items} for title, items in groups.items()]


def _item(title: str, icon: str, page: str, count: int = 0) -> dict[str, Any]:
    link = reverse(f"admin:{page}")
    return {"title": title, "icon": icon, "link": link, "badge": count, "badge_variant": "primary"}
