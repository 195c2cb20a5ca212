"""The `/events` WebSocket: the change feed, live.

One task per process watches the feed in the database. That carries the writes of the command
line and of other service processes too, which a channel layer's own messages would not.
"""

import asyncio
import logging
from typing import Any, ClassVar

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from channels.layers import get_channel_layer
from django.db import DatabaseError

from ecolink_site.access.authentication import caller_for
from memories import changes
from memories.models import Change

GROUP = "changes"
_WATCH_SECONDS = 0.1
# An import makes thousands of changes. Past this, listeners are told to reload instead.
_MAX_BATCH = 200

logger = logging.getLogger(__name__)


@database_sync_to_async  # type: ignore[untyped-decorator]
def _events_after(position: int) -> list[dict[str, Any]]:
    feed = Change.objects.filter(id__gt=position).order_by("id")
    batch = list(feed.values("id", "topic", "action", "subject")[: _MAX_BATCH + 1])
    if len(batch) > _MAX_BATCH:
        return [{"type": "refresh", "id": changes.latest()}]
    return [{"type": "change", **change} for change in batch]


async def _watch(position: int) -> None:
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        try:
            events = await _events_after(position)
        except DatabaseError:
            logger.exception("Could not read the change feed")
            await asyncio.sleep(5)
            continue
        if events:
            position = events[-1]["id"]
            await get_channel_layer().group_send(GROUP, {"type": "relay", "events": events})


class EventsConsumer(AsyncJsonWebsocketConsumer):  # type: ignore[misc]
    groups = (GROUP,)
    listeners: ClassVar[set["EventsConsumer"]] = set()
    watcher: ClassVar[asyncio.Task[None] | None] = None

    async def connect(self) -> None:
        if not await self._is_welcome():
            await self.close()
            return
        position = await database_sync_to_async(changes.latest)()
        await self.accept()
        if not self.listeners:
            EventsConsumer.watcher = asyncio.create_task(_watch(position))
        self.listeners.add(self)
        # What happened while a client was away is not replayed: it reads afresh.
        await self.send_json({"type": "refresh", "id": position})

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
