"""Frames, to each tab at its own pace. A tab asks for the next when it has drawn the last, and is sent the newest."""

import asyncio
import contextlib
import json
from collections.abc import Callable
from typing import Any

from aiohttp import web


class FrameStream:
    """All but `wanted` belongs to the server's thread."""

    def __init__(self, on_wanted: Callable[[], None]) -> None:
        self._on_wanted, self.wanted = on_wanted, False
        self._number, self._jpeg, self._now = 0, b"", dict[str, Any]()
        self._published = asyncio.Event()

    def publish(self, jpeg: bytes, now: dict[str, Any]) -> None:
        self._number, self._jpeg, self._now = self._number + 1, jpeg, now
        self._published.set()
        self._published = asyncio.Event()

    async def serve(self, request: web.Request) -> web.StreamResponse:
        socket = web.WebSocketResponse(compress=False)  # deflating JPEGs only costs time
        await socket.prepare(request)
        number, sent = 0, None
        with contextlib.suppress(ConnectionError):
            async for _ in socket:
                if number == self._number:
                    self.wanted = True
                    self._on_wanted()
                    await self._published.wait()
                number, jpeg, now = self._number, self._jpeg, json.dumps(self._now).encode()
                await socket.send_bytes(len(now).to_bytes(4) + now + (b"" if jpeg is sent else jpeg))
                sent = jpeg
        return socket
