"""The `/events` WebSocket: the change feed, live.

One task per process watches the feed in the database. That carries the writes of the command
line and of other service processes too, which a channel layer's own messages would not.
"""

import asyncio
import logging
from typing import Any, ClassVar

import django.db
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from channels.layers import get_channel_layer

from ecolink_site.access.authentication import caller_for
from memories.models import Change

Event = dict[str, Any]

GROUP = "changes"
_WATCH_SECONDS = 0.1
_RETRY_SECONDS = 5
# An import makes thousands of changes. Past this, listeners are told to reload instead.
_MAX_BATCH = 200

logger = logging.getLogger(__name__)


def _latest() -> Change | None:
    return Change.objects.order_by("id").last()


def _refresh(last: Change | None) -> Event:
    return {"type": "refresh", "id": last.id if last else 0}


def _event(change: Change) -> Event:
    fields = ("id", "topic", "action", "subject")
    return {"type": "change", **{name: getattr(change, name) for name in fields}}


def _events_after(last: Change | None) -> tuple[list[Event], Change | None]:
    """What listeners have not heard, and the change that they will then have reached."""
    feed = Change.objects.filter(id__gte=last.id if last else 0).order_by("id")
    batch = list(feed[: _MAX_BATCH + 2])
    # A restored backup takes the feed back, and its ids are used again.
    was_rewound = last is not None and (not batch or batch.pop(0).timestamp != last.timestamp)
    if was_rewound or len(batch) > _MAX_BATCH:
        last = _latest()
        return [_refresh(last)], last
    return list(map(_event, batch)), batch[-1] if batch else last


async def _watch(last: Change | None) -> None:
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        try:
            events, last = await database_sync_to_async(_events_after)(last)
        except django.db.Error as error:
            logger.warning("Could not read the change feed: %s", error)
            await asyncio.sleep(_RETRY_SECONDS)
            continue
        if events:
            await get_channel_layer().group_send(GROUP, {"type": "relay", "events": events})


class EventsConsumer(AsyncJsonWebsocketConsumer):  # type: ignore[misc]
    groups = (GROUP,)
    listeners: ClassVar[set["EventsConsumer"]] = set()
    watcher: ClassVar[asyncio.Task[None] | None] = None

    async def dispatch(self, message: dict[str, Any]) -> None:
        try:
            await super().dispatch(message)
        except django.db.Error:
            # The client connects again, and reads afresh once the database is back.
            await self.close()

    async def connect(self) -> None:
        if not await self._is_welcome():
            await self.close()
            return
        last = await database_sync_to_async(_latest)()
        await self.accept()
        if not self.listeners:
            EventsConsumer.watcher = asyncio.create_task(_watch(last))
        self.listeners.add(self)
        # What happened while a client was away is not replayed: it reads afresh.
        await self.send_json(_refresh(last))

    async def disconnect(self, code: int) -> None:
        self.listeners.discard(self)
        if self.watcher and not self.listeners:
            self.watcher.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        """Clients have nothing to say."""

    async def relay(self, message: dict[str, Any]) -> None:
        # Asked again each time, so that revoking a token also ends its open sockets.
        if not await self._is_welcome():
            await self.close()
            return
        for event in message["events"]:
            await self.send_json(event)

    async def _is_welcome(self) -> bool:
        authorization = dict(self.scope["headers"]).get(b"authorization", b"").decode("latin-1")
        caller = await database_sync_to_async(caller_for)(authorization)
        return caller is not None and not caller.restricted
