"""How the admin looks, and how it is loaded."""

from typing import Any

from django.contrib.admin.apps import SimpleAdminConfig


class LazyAdminConfig(SimpleAdminConfig):
    default_site = "ecolink_site.admin.site.EcolinkAdminSite"


UNFOLD: dict[str, Any] = {"SITE_TITLE": "Ecolink", "SITE_HEADER": "Ecolink"}
