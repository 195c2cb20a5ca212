"""Unfold has no Chinese catalog. Naming its visible strings here puts them into Ecolink's."""

from django.utils.translation import gettext_noop

SHOWN_BY_UNFOLD = (
    gettext_noop("Filters"),
    gettext_noop("No results found"),
    gettext_noop("Reset filters"),
    gettext_noop("Run"),
    gettext_noop("Select action"),
    gettext_noop("Select action to run"),
    gettext_noop("Select all rows"),
    gettext_noop("Select record"),
    gettext_noop("This page yielded into no results. Create a new item or reset your filters."),
    gettext_noop("Type to search"),
)
