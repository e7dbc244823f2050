"""The viewer behind a real HTTPS proxy, nginx on loopback, and what the page does when that or the server stops."""

import contextlib
import datetime
import http.client
import shutil
import signal
import socket
import ssl
import subprocess
import time
from urllib.parse import urlsplit

import pytest
from browser import server_process
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from playwright.sync_api import expect

import hopfloom as hl
from hopfloom.app.web.notebook import embed
from hopfloom.app.web.proxy import PublicAddress

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
NAME = "hub.localhost"  # browsers take this for loopback, and hopfloom does not know it
UPGRADE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {}
http {
  access_log off;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
  server {
    listen 127.0.0.1:%d ssl; ssl_certificate key.pem; ssl_certificate_key key.pem;
    location = /notebook.html { root .; }
    location %s {
      %s;
      proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
    }
  }
}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def key_and_certificate():
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={NAME}")
    now = datetime.datetime.now(datetime.UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + datetime.timedelta(1))
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return secret + builder.sign(key, hashes.SHA256()).public_bytes(pem)


class Proxy:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.origin = f"https://{NAME}:{self.port}"
        (folder / "key.pem").write_bytes(key_and_certificate())

    @contextlib.contextmanager
    def running(self, prefix, directives):
        (self.folder / "nginx.conf").write_text(CONFIGURATION % (self.port, prefix, directives))
        with subprocess.Popen([NGINX, "-p", self.folder, "-c", "nginx.conf", "-e", "errors.log"]) as nginx:
            try:
                while not (self.folder / "nginx.pid").exists():  # it is written once nginx listens
                    assert nginx.poll() is None
                    time.sleep(0.02)
                yield
            finally:
                nginx.terminate()

    def status(self, path, **headers):
        trusting = ssl.create_default_context(cafile=self.folder / "key.pem")
        trusting.check_hostname = False
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=30, context=trusting)
        with contextlib.closing(connection):
            connection.request("GET", path, headers={"Host": f"{NAME}:{self.port}"} | headers)
            return connection.getresponse().status

    def assert_guarded(self, prefix):
        assert self.status(f"{prefix}index.html?secret=wrong") == 403
        assert self.status(f"{prefix}ws", **UPGRADE, Origin=self.origin) == 101
        for origin in ("https://other.example", f"https://{NAME}:1", "null"):
            assert self.status(f"{prefix}ws", **UPGRADE, Origin=origin) == 403


@pytest.fixture
def proxy(need, tmp_path):
    need(found=NGINX, what="nginx")
    return Proxy(tmp_path)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1000, "height": 700}, ignore_https_errors=True) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        yield page
        assert not errors


@pytest.mark.parametrize("hub_knows_its_name", [True, False])
def test_a_notebook_under_jupyterhub(page, proxy, monkeypatch, hub_knows_its_name):
    server_path = "/user/ad%C3%A5@lab/"
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", server_path)
    monkeypatch.setenv("JUPYTERHUB_PUBLIC_URL", proxy.origin + server_path if hub_knows_its_name else "")
    field = hl.Field(size=(24, 24, 24))
    with contextlib.closing(embed(field, 0)) as viewer:
        (proxy.folder / "notebook.html").write_text(viewer._repr_html_())
        # As jupyter-server-proxy does, it takes the prefix off and passes the Host on.
        directives = f"proxy_pass http://127.0.0.1:{viewer.port}/; proxy_set_header Host $http_host"
        with proxy.running(f"/user/adå@lab/proxy/{viewer.port}/", directives):
            page.goto(f"{proxy.origin}/notebook.html")
            cell = page.frame_locator("iframe")
            field.step(3)
            expect(cell.locator("#tick")).to_have_text("3")
            with page.expect_download() as download:
                cell.locator("#save").click()
            download.value.save_as(proxy.folder / "run.hopf")
            assert hl.open(proxy.folder / "run.hopf").tick == 3

            prefix = f"{server_path}proxy/{viewer.port}/"
            assert [cookie["path"] for cookie in page.context.cookies()] == [prefix]
            proxy.assert_guarded(prefix)
            if hub_knows_its_name:
                assert proxy.status(f"{prefix}ws", **UPGRADE, Origin=proxy.origin.replace("https", "http")) == 403
                assert proxy.status(f"{prefix}?{urlsplit(viewer.url).query}", Host="other.example") == 403


@pytest.mark.slow
def test_serve_behind_a_proxy_that_stops_and_returns(page, proxy):
    port = free_port()
    scene = proxy.folder / "small.toml"
    scene.write_text('title = "Small"\n[world]\nsize = [16, 16, 16]')
    directives = f"proxy_pass http://127.0.0.1:{port}"  # this passes the prefix on, and rewrites the Host
    with server_process(str(scene), "--port", str(port), "--public-url", f"{proxy.origin}/knots") as (server, url):
        assert url.startswith(f"{proxy.origin}/knots/?secret=")
        with proxy.running("/knots/", directives):
            page.goto(url)
            expect(page.locator("#scene")).to_have_text("Small")
            page.reload()  # which has only the cookie
            expect(page.locator("#tick")).not_to_be_empty()
            proxy.assert_guarded("/knots/")
            for text, seen in (
                (b'title = "Uploaded"\n[world]\nsize = [8, 8, 8]', "Uploaded"),
                (b" " * 2**21, "larger"),
            ):
                with page.expect_file_chooser() as chooser:
                    page.click("header >> text=Open")
                chooser.value.set_files({"name": "mine.toml", "mimeType": "text/plain", "buffer": text})
                expect(page.get_by_text(seen).first).to_be_visible()

            page.goto(url)
            page.context.clear_cookies()  # as in a notebook's frame
            expect(page.locator("#tick")).not_to_be_empty()
            server.send_signal(signal.SIGSTOP)
            expect(page.get_by_text("not answering")).to_be_visible(timeout=20_000)
            server.send_signal(signal.SIGCONT)
            expect(page.get_by_text("not answering")).to_have_count(0)

        expect(page.get_by_role("alert")).to_contain_text("connection to hopfloom is lost")
        with proxy.running("/knots/", directives):
            expect(page.locator(".lost")).to_have_count(0)
            expect(page.locator("#tick")).not_to_be_empty()
            page.keyboard.press("Home")
            expect(page.locator("#tick")).to_have_text("0")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("HTTPS://Lab.Example:443", "https://lab.example/"),
        ("https://{port}.lab.example/a/b", "https://8080.lab.example/a/b/"),
        ("http://[::1]:{port}/", "http://[::1]:8080/"),
        ("/user/å/proxy/{port}", "/user/%C3%A5/proxy/8080/"),
    ],
)
def test_a_public_url_is_written_as_a_browser_writes_it(typed, meant):
    assert str(PublicAddress.parse(typed, 8080)) == meant


@pytest.mark.parametrize(
    "typed", ["", "lab.example/viewer", "//lab.example", "ftp://a/", "https://a:99999", "/a?b", "/page", 3]
)
def test_a_bad_public_url_is_refused(typed):
    with pytest.raises(hl.HopfloomError, match="the public URL must be"):
        PublicAddress.parse(typed, 8080)
