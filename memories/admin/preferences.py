"""The settings page."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from memories.admin.base import ServiceAdmin, go_back
from memories.admin.forms import PreferencesForm
from memories.errors import Refusal
from memories.models import Preferences
from memories.services.preferences import preferences_update


@admin.register(Preferences)
class PreferencesAdmin(ServiceAdmin):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is one row, so its form takes the place of a list."""
        preferences = Preferences.load()
        form = PreferencesForm(request.POST or None, initial=vars(preferences))
        try:
            if form.is_valid():
                preferences_update(**form.cleaned_data)
                return go_back(request, str(_("Saved.")))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        return self.page(
            request,
            "admin/memories/preferences.html",
            title=_("Settings"),
            opts=None,
            form=form,
            dropped=preferences.dropped,
        )
