"""Putting a message and a change in order, though this machine's clock may be hours off.

Changes carry this machine's time, and the web chat's messages the site's.
"""

from datetime import datetime, timedelta
from enum import Enum, auto

from django.utils import timezone

from memories.database.transactions import recording
from memories.models import UNDATED, Preferences

# Less than this is a slow answer or a slow network, not a wrong clock.
_SLACK = timedelta(minutes=15)
# What a wrong time zone can do, as between China and America.
_WIDEST = timedelta(hours=18)


class Order(Enum):
    BEFORE = auto()
    AFTER = auto()
    UNKNOWN = auto()


def stream_time(
    sent_at: datetime | None, captured_at: datetime | None, *, continued: bool = False
) -> datetime:
    """When a streamed answer was said. It is read as it is said, so it shows the site's lead."""
    seen_at = min(captured_at or timezone.now(), timezone.now())
    if sent_at is None:
        return seen_at
    lead = sent_at - seen_at
    if continued or abs(lead) > _WIDEST:
        return min(site_time(sent_at), seen_at)
    lead = lead if abs(lead) > _SLACK else timedelta(0)
    if abs(lead - Preferences.load().site_clock_lead) > timedelta(minutes=1):
        with recording():
            Preferences.store(site_clock_lead=lead)
    return seen_at


def site_time(sent_at: datetime | None) -> datetime:
    """A time from the site, by this machine's clock. One that is unknown precedes every change."""
    if sent_at is None or sent_at <= UNDATED:
        return UNDATED
    return min(sent_at, timezone.now() + 2 * _WIDEST) - Preferences.load().site_clock_lead


def plausible(said_at: datetime) -> datetime:
    # A time from a fast clock would make a fact immune to every tag until then.
    # One near the year 1 could not be shown in every time zone.
    return max(UNDATED, min(said_at, timezone.now()))


def order_of(said_at: datetime, changed_at: datetime) -> Order:
    """Whether a message came before a change or after. A time yet to come shows a wrong clock."""
    now = timezone.now()
    if said_at > now + _SLACK:
        return Order.AFTER if changed_at < now - _WIDEST else Order.UNKNOWN
    if changed_at > now:
        if said_at > now - _SLACK:
            return Order.AFTER
        return Order.BEFORE if said_at < now - _WIDEST else Order.UNKNOWN
    return Order.BEFORE if said_at < changed_at else Order.AFTER
