"""The address at which a browser reaches the viewer through a reverse proxy, such as JupyterHub's or nginx."""

import os
import re
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from hopfloom.base.errors import refusal
from hopfloom.base.parameters import Text

VARIABLE = "HOPFLOOM_PUBLIC_URL"
OWN_FOLDERS = ("/assets/", "/covers/", "/io/", "/page/")  # a prefix could not be told from one of these
DEFAULT_PORTS = {"http": 80, "https": 443}
URL = re.compile(r"(https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:\d+)?|(?=/))(?!//)(/[^\s?#;\\]*)?", re.IGNORECASE)


@dataclass(frozen=True)
class PublicAddress:
    origin: str | None  # as a browser writes it; None where only the path is known
    prefix: str  # the path, with a slash at each end

    @classmethod
    def parse(cls, public_url: str, port: int) -> "PublicAddress":
        """Read a URL or a bare path, in which `{port}` stands for the port that the viewer listens on."""
        text = Text().check("the public URL", public_url).replace("{port}", str(port))
        wanted = "an address such as https://lab.example/viewer/, or a path such as /proxy/{port}/"
        try:
            url = urlsplit(text)
            own_port = "" if url.port in (None, DEFAULT_PORTS.get(url.scheme)) else f":{url.port}"
        except ValueError:
            raise refusal("the public URL", wanted, public_url) from None
        if not URL.fullmatch(text):
            raise refusal("the public URL", wanted, public_url)
        host = f"[{url.hostname}]" if "[" in url.netloc else url.hostname
        prefix = quote(url.path.rstrip("/") + "/", safe="/%@:~+,=")
        if prefix in OWN_FOLDERS:
            raise refusal("the public URL", f"under another path than {', '.join(OWN_FOLDERS)}", public_url)
        return cls(f"{url.scheme}://{host}{own_port}" if url.scheme else None, prefix)

    def __str__(self) -> str:
        return (self.origin or "") + self.prefix

    def has_host(self, host: str | None) -> bool:
        """Whether a request may carry this host name. With a bare path the name is unknown, so any may."""
        return self.origin is None or host == urlsplit(self.origin).hostname

    def has_origin(self, origin: str, host: str) -> bool:
        """Whether `origin` is that of the viewer's own page, in a request with this Host header."""
        return origin == (self.origin or f"https://{host}")


def configured_url() -> str | None:
    """The public URL that the environment sets for every viewer, if it sets one."""
    return os.environ.get(VARIABLE) or None


def jupyterhub_url() -> str | None:
    """Under JupyterHub, where jupyter-server-proxy serves a port. Many hubs tell only the path, not their own name."""
    server = os.environ.get("JUPYTERHUB_PUBLIC_URL") or os.environ.get("JUPYTERHUB_SERVICE_PREFIX")
    return server.rstrip("/") + "/proxy/{port}/" if server else None
