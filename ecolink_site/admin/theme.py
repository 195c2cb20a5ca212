"""How the admin looks."""

from typing import Any

from django.templatetags.static import static
from django.utils.functional import lazy

_static = lazy(static, str)


UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "Ecolink",
    "SITE_HEADER": "Ecolink",
    "SITE_ICON": _static("ecolink/icon.svg"),
    "SITE_FAVICONS": [
        {"rel": "icon", "type": "image/svg+xml", "href": _static("ecolink/icon.svg")}
    ],
    "SHOW_HISTORY": False,
    "STYLES": [_static(f"memories/{name}.css") for name in ("admin", "controls", "frame", "texts")],
    "SCRIPTS": [
        _static(name)
        for name in ("ecolink/secret-path.js", "memories/admin.js", "memories/forms.js")
    ],
    "SIDEBAR": {"navigation": "ecolink_site.admin.navigation.sidebar"},
    "COLORS": {
        "primary": {
            "50": "#eefbf8",
            "100": "#d2f4ec",
            "200": "#a6e8da",
            "300": "#6fd5c3",
            "400": "#3bbca9",
            "500": "#16a08f",
            "600": "#0b7f73",
            "700": "#0c665e",
            "800": "#0e524c",
            "900": "#10443f",
            "950": "#042826",
        }
    },
}
