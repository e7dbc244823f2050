"""Frames, to each tab at its own pace. A tab asks for the next when it has drawn the last, and is sent the newest."""

import asyncio
import contextlib
import json
from collections.abc import Callable
from typing import Any

from aiohttp import web

PING_PERIOD = 20  # seconds; a proxy closes a silent socket, as a hidden tab's is, after about a minute


class FrameStream:
    """Everything but `wanted` is used only on the server's thread."""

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
        with contextlib.ExitStack() as stack, contextlib.suppress(ConnectionError):
            stack.callback(asyncio.create_task(_keep_open(socket)).cancel)
            async for _ in socket:
                if number == self._number:
                    self.wanted = True
                    self._on_wanted()
                    await self._published.wait()
                number, jpeg, now = self._number, self._jpeg, json.dumps(self._now).encode()
                await socket.send_bytes(len(now).to_bytes(4) + now + (b"" if jpeg is sent else jpeg))
                sent = jpeg
        return socket


async def _keep_open(socket: web.WebSocketResponse) -> None:
    """aiohttp's own heartbeat would close the socket, since nothing reads the pong while a frame is awaited."""
    with contextlib.suppress(ConnectionError):
        while True:
            await asyncio.sleep(PING_PERIOD)
            await socket.ping()
