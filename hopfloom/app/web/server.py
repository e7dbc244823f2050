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
from urllib.parse import unquote

from aiohttp import web
from trame.app import get_server
from trame_server import auth

from hopfloom.app.web.proxy import PublicAddress, configured_url
from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Text, Whole

LOOPBACK = "127.0.0.1"
OWN_NAMES = (LOOPBACK, "localhost")  # on any port, so that an SSH tunnel works


class PrivateServer:
    def __init__(self, host: str, port: int, set_up: Callable[[Any], None], public_url: str | None = None) -> None:
        """Start the server, and return once it is listening.

        `set_up` is given the trame server, on that server's thread. `public_url` is where a proxy serves it.
        """
        self._public_url = configured_url() if public_url is None else public_url
        # It is read again when the port is known. A bad one is refused here, before anything starts.
        self._public = self._public_address(0)
        self._token, self._host = secrets.token_urlsafe(32), Text().check("host", host)
        port = Whole(0, 65_535).check("port", port)
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self._handlers: weakref.WeakSet[Any] = weakref.WeakSet()
        started: Future[int] = Future()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(port, set_up, started)], daemon=True)
        self._thread.start()
        try:
            self.port = started.result()
        except OSError as error:
            cause = os.strerror(error.errno).lower() if error.errno and error.errno > 0 else error.strerror or error
            raise HopfloomError(f"cannot listen on port {port} of {host}: {cause}; choose another, or none") from error
        self._public = self._public_address(self.port)
        self.url = f"{self._public or f'http://{name}:{self.port}/'}?secret={self._token}"

    def _public_address(self, port: int) -> PublicAddress | None:
        return None if self._public_url is None else PublicAddress.parse(self._public_url, port)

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
        self._check_host_and_origin(request)
        prefix = self._public.prefix if self._public else "/"
        if prefix != "/" and request.path.startswith(unquote(prefix)):
            # Some proxies pass their prefix on. aiohttp has no public way to route a request again.
            inner = "/" + request.raw_path.split("/", prefix.count("/"))[-1]
            return await request.app._handle(request.clone(rel_url=inner))
        # trame would refuse its cookie wherever a proxy has made the Origin differ from the Host.
        headers = request.headers.copy()
        headers.popall("Origin", None)
        https = str(self._public).startswith("https:") or headers.get("X-Forwarded-Proto", "").startswith("https")
        request = request.clone(headers=headers, scheme="https" if https and self._public else "http")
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
            # The cookie must not go to other users' servers on the same host.
            for cookie in response.headers.popall("Set-Cookie", ()):
                response.headers.add("Set-Cookie", cookie.replace("Path=/", f"Path={prefix}"))
        return response

    def _check_host_and_origin(self, request: web.Request) -> None:
        """The Host stops DNS rebinding, and the Origin stops other sites' pages."""
        public, name, origin = self._public, request.url.host, request.headers.get("Origin")
        # A server that was asked to listen beyond this machine goes by names that it cannot know.
        own_host = self._host not in OWN_NAMES or name in OWN_NAMES or (public and public.has_host(name))
        # Under a public HTTPS name, a plain HTTP page of that name is another site.
        direct = name in OWN_NAMES or not (public and public.origin and public.has_host(name))
        own_origin = (
            origin is None
            or (direct and origin == f"http://{request.host}")
            or (public and public.has_origin(origin, request.host))
        )
        if not (own_host and own_origin):
            raise web.HTTPForbidden(
                text="hopfloom does not know this address. Behind a proxy, name it with "
                "`hopfloom serve --public-url URL` or `hl.show(world, public_url=URL)`."
            )
