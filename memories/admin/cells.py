"""Small pieces of HTML for the rows of lists. Whatever they are given is escaped."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.contrib.admin.utils import quote
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from memories.admin.rendering import highlighted
from memories.models import UNDATED, Entry, Kind, Pool
from memories.reach import ReachChoice, reach_choices


def entry_url(entry: Entry, query: str = "") -> str:
    return reverse("admin:memories_entry_change", args=[entry.pk]) + (query and f"?{query}")


def pool_url(pool: Pool) -> str:
    return reverse("admin:memories_pool_change", args=[quote(pool.id)])


def number(value: int) -> str:
    return number_format(value, force_grouping=True)


def badge(label: object, tone: str = "") -> SafeString:
    return format_html('<span class="eco-badge {}">{}</span>', tone, label)


def moment(time: datetime | None) -> SafeString:
    """The time of day for today, else the date. Pointing at it shows both."""
    if time is None or time == UNDATED:
        return format_html('<span class="eco-muted">{}</span>', "—")
    local = timezone.localtime(time)
    today = local.date() == timezone.localdate()
    return format_html(
        '<time datetime="{}" title="{}">{}</time>',
        local.isoformat(timespec="seconds"),
        f"{local:%Y-%m-%d %H:%M:%S}",
        _("Today %(time)s") % {"time": f"{local:%H:%M}"} if today else f"{local:%Y-%m-%d}",
    )


def traits(entry: Entry) -> SafeString:
    shown = [
        (entry.kind == Kind.ARTIFACT, Kind.ARTIFACT.label, "primary"),
        (entry.pinned, _("Pinned"), "warning"),
        (entry.archived, _("Archived"), ""),
    ]
    badges = ([badge(label, tone)] for applies, label, tone in shown if applies)
    return format_html_join(" ", "{}", badges)


def summary(entry: Entry, query: str = "", question: str = "") -> SafeString:
    """A link to an entry: its name above a line of its text, with matches of `question` marked."""
    preview = entry.preview + ("…" if entry.chars > len(entry.preview) else "")
    return format_html(
        '<a href="{}" class="eco-summary"><span class="eco-clip">{} '
        '<span class="eco-strong">{}</span></span><span class="eco-clip">{}</span></a>',
        entry_url(entry, query),
        traits(entry),
        highlighted(entry.key or "", question),
        highlighted(preview, question),
    )


def pool_label(pool: Pool) -> str:
    """Two chats may have one title, so a chat's goes with its code."""
    return f"{pool} · {pool.code}" if pool.kind == Pool.Kind.CHAT else str(pool)


def pool_link(pool: Pool) -> SafeString:
    """Pointing at it shows the code, which tells apart two chats of one title."""
    link = '<a href="{0}" class="eco-clip" title="{1} · {2}">{1}</a>'
    return format_html(link, pool_url(pool), pool, pool.code)


def source_link(source: Mapping[str, Any]) -> SafeString:
    """A web page that an answer cites. Any other kind of address is shown as text."""
    url, title = source["url"], source["title"] or source["url"]
    if not url.lower().startswith(("http://", "https://")):
        return format_html("{} {}", source["title"], url)
    return format_html('<a href="{0}" title="{0}" rel="noreferrer">{1}</a>', url, title)


def reach_control(entry: Entry, choices: list[ReachChoice] | None = None) -> SafeString:
    """Four buttons that set who gets an entry. They submit whatever form they stand in."""
    url = reverse("admin:memories_entry_reach", args=[entry.ref, entry.version])
    buttons = format_html_join(
        "",
        '<button formaction="{url}" name="reach" value="{value}" title="{line}" '
        'aria-pressed="{pressed}"{disabled}>{label}</button>',
        (
            {
                **choice,
                "url": url,
                "pressed": "true" if choice["chosen"] else "false",
                "disabled": "" if choice["available"] else " disabled",
            }
            for choice in choices or reach_choices(entry)
        ),
    )
    return format_html(
        '<span class="eco-segments eco-reach" role="group" aria-label="{}">{}</span>',
        _("Who gets it"),
        buttons,
    )
