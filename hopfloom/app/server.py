"""A trame server on a thread of its own, which only this machine and only the holder of its token can use."""

import asyncio
import functools
import os
import secrets
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any

from aiohttp import web
from trame.app import get_server
from trame_server import auth

from hopfloom.errors import HopfloomError

HOST = "127.0.0.1"
OWN_NAMES = (HOST, "localhost")  # on any port, so that an SSH tunnel works


class PrivateServer:
    def __init__(self, port: int, set_up: Callable[[Any], None]) -> None:
        """Returns once it is listening. `set_up` is given the trame server, on that server's thread."""
        self._token = secrets.token_urlsafe(32)
        started: Future[int] = Future()
        threading.Thread(target=asyncio.run, args=[self._serve(port, set_up, started)], daemon=True).start()
        try:
            self.url = f"http://{HOST}:{started.result()}/?secret={self._token}"
        except OSError as error:
            cause = os.strerror(error.errno).lower() if error.errno else error
            raise HopfloomError(f"cannot listen on port {port}: {cause}; choose another port, or none") from error

    def call(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Run `function` on the server's thread."""
        self._loop.call_soon_threadsafe(function, *arguments)

    def stop(self) -> None:
        asyncio.run_coroutine_threadsafe(self.trame.stop(), self._loop).exception(timeout=10)

    async def _serve(self, port: int, set_up: Callable[[Any], None], started: Future[int]) -> None:
        try:
            self._loop = asyncio.get_running_loop()
            os.environ["WSLINK_READY_MSG"] = ""  # it would go to standard output
            server = self.trame = get_server(f"hopfloom-{secrets.token_hex(4)}", client_type="vue3")
            # trame would take --host and more from the program's own command line. Deflating JPEGs only costs time.
            options = [f"--authKey={self._token}", f"--host={HOST}", "--no-ws-compress"]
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
        if request.url.host not in OWN_NAMES or request.headers.get("Origin") not in (None, f"http://{request.host}"):
            raise web.HTTPForbidden
        # trame checks the token on the socket. This check is for a message that a person can act on.
        if request.path == "/index.html" and not (
            auth.check_secret(self._token, request.query.get("secret"))
            or auth.check_cookie(self._token, request.headers, self.trame.port)
        ):
            raise web.HTTPForbidden(text="Open the whole address that hopfloom printed, with its ?secret= part.")
        response = await handler(request)
        if not response.prepared:
            # Otherwise `?sessionURL=` would point the page at another server.
            response.headers["Content-Security-Policy"] = "connect-src 'self'"
        return response
