"""Small pieces of HTML for the rows of lists. Whatever they are given is escaped."""

from datetime import datetime
from urllib.parse import urlencode

from django.contrib.admin.utils import quote
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from memories.models import UNDATED, Entry, Kind, Policy, Pool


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


def summary(entry: Entry, query: str = "") -> SafeString:
    """A link to an entry: its name above the start of its text."""
    preview = entry.preview + ("…" if entry.chars > len(entry.preview) else "")
    return format_html(
        '<a href="{}" class="eco-summary"><span class="eco-clip">{} '
        '<span class="eco-strong">{}</span></span><span class="eco-clip">{}</span></a>',
        entry_url(entry, query),
        traits(entry),
        entry.key or "",
        preview,
    )


def pool_link(pool: Pool) -> SafeString:
    return format_html(
        '<a href="{0}?{1}" class="eco-clip" title="{2}">{2}</a>',
        reverse("admin:memories_entry_changelist"),
        urlencode({"pool": pool.id}),
        pool,
    )


def policy_toggle(entry: Entry) -> SafeString:
    """A switch that reclassifies in one click. It submits whatever form it stands in."""
    universal = entry.policy == Policy.UNIVERSAL
    other = Policy.MANUAL if universal else Policy.UNIVERSAL
    return format_html(
        '<button formaction="{}" name="version" value="{}" class="eco-toggle {}" title="{}">'
        "{}</button>",
        reverse("admin:memories_entry_classify", args=[entry.ref, other.value]),
        entry.version,
        entry.policy,
        _("Make manual") if universal else _("Make universal"),
        Policy(entry.policy).label,
    )
