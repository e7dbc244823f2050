"""A trame server on a thread of its own, which only the holder of its token can use."""

import asyncio
import functools
import os
import secrets
import socket
import threading
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any

from aiohttp import web
from trame.app import get_server
from trame_server import auth

from hopfloom.errors import HopfloomError
from hopfloom.parameters import Text, Whole

LOOPBACK = "127.0.0.1"
OWN_NAMES = (LOOPBACK, "localhost")  # on any port, so that an SSH tunnel works


class PrivateServer:
    def __init__(self, host: str, port: int, set_up: Callable[[Any], None]) -> None:
        """Returns once it is listening. `set_up` is given the trame server, on that server's thread."""
        self._token, self._host = secrets.token_urlsafe(32), Text().check("host", host)
        port = Whole(0, 65_535).check("port", port)
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self._handlers: weakref.WeakSet[Any] = weakref.WeakSet()
        started: Future[int] = Future()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(port, set_up, started)], daemon=True)
        self._thread.start()
        try:
            self.url = f"http://{name}:{started.result()}/?secret={self._token}"
        except OSError as error:
            cause = os.strerror(error.errno).lower() if error.errno and error.errno > 0 else error.strerror or error
            raise HopfloomError(f"cannot listen on port {port} of {host}: {cause}; choose another, or none") from error

    def call(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Run `function` on the server's thread."""
        self._loop.call_soon_threadsafe(function, *arguments)

    def stop(self) -> None:
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop)
        self._thread.join(10)

    async def _stop(self) -> None:
        for handler in self._handlers:  # a tab may be waiting for a frame or a file
            handler.cancel()
        await asyncio.gather(*self._handlers, return_exceptions=True)
        await self.trame.stop()

    async def _serve(self, port: int, set_up: Callable[[Any], None], started: Future[int]) -> None:
        try:
            self._loop = asyncio.get_running_loop()
            os.environ["WSLINK_READY_MSG"] = ""  # it would go to standard output
            server = self.trame = get_server(f"hopfloom-{secrets.token_hex(4)}", client_type="vue3")
            # trame would take --host and more from the program's own command line.
            options = [f"--authKey={self._token}", f"--host={self._host}", "--no-ws-compress"]
            server.cli.parse_known_args = functools.partial(server.cli.parse_known_args, options)
            guard = web.middleware(functools.partial(self._guard))
            server.controller.on_server_bind.add(lambda site: site.app.middlewares.insert(0, guard))
            set_up(server)
            server.controller.on_server_ready.add(lambda **_: started.set_result(server.port))
            await server.start(
                port, thread=True, open_browser=False, show_connection_info=False, exec_mode="coroutine", timeout=0
            )
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    async def _guard(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> Any:
        # The Host stops DNS rebinding, and the Origin stops other sites' pages.
        # A server that was asked to listen beyond this machine goes by names that it cannot know.
        foreign = self._host in OWN_NAMES and request.url.host not in OWN_NAMES
        if foreign or request.headers.get("Origin") not in (None, f"http://{request.host}"):
            raise web.HTTPForbidden
        # trame checks the token on the socket. This check is for a message that a person can act on.
        if request.path == "/index.html" and not (
            auth.check_secret(self._token, request.query.get("secret"))
            or auth.check_cookie(self._token, request.headers, self.trame.port)
        ):
            raise web.HTTPForbidden(text="Open the whole address that hopfloom printed, with its ?secret= part.")
        self._handlers.add(asyncio.current_task())
        response = await handler(request)
        if not response.prepared:
            # Otherwise `?sessionURL=` would point the page at another server.
            response.headers["Content-Security-Policy"] = "connect-src 'self'"
        return response
