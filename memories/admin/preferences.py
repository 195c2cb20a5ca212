"""The settings page."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from memories.admin.base import ServiceAdmin, go_back
from memories.admin.forms import ServiceForm
from memories.models import Preferences
from memories.search import meaning
from memories.services.preferences import preferences_update


class PreferencesForm(ServiceForm):
    review_everything = Preferences._meta.get_field("review_everything").formfield()
    blocked_words = Preferences._meta.get_field("blocked_words").formfield(
        widget=forms.Textarea({"rows": 4})
    )
    search_model_source = Preferences._meta.get_field("search_model_source").formfield()


@admin.register(Preferences)
class PreferencesAdmin(ServiceAdmin):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is one row, so its form takes the place of a list."""
        preferences = Preferences.load()
        form = PreferencesForm(request.POST or None, initial=vars(preferences))
        if form.is_valid():
            with form.showing_refusals():
                preferences_update(**form.cleaned_data)
                return go_back(request, str(_("Saved.")))
        return self.page(
            request,
            "admin/memories/preferences.html",
            title=_("Settings"),
            opts=None,
            form=form,
            dropped=preferences.dropped,
            search_model=meaning.status(),
        )
