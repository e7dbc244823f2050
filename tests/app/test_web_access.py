"""Who may reach the viewer, and what happens when a tab or the server stops."""

import asyncio
import http.client
import signal
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from browser import served, server_process
from playwright.sync_api import expect
from trame.app import get_client


def test_only_the_token_and_the_own_origin_get_in(page):
    def status(path, **headers):
        connection = http.client.HTTPConnection(address.netloc, timeout=30)
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status

    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "A" * 22 + "=="
    with served() as url:
        address = urlsplit(url)
        assert address.hostname == "127.0.0.1"
        assert status("/ws", **upgrade, Origin=f"http://{address.netloc}") == 101
        assert status("/ws", **upgrade, Origin="http://other.example") == 403
        assert status("/ws", **upgrade, Origin="http://127.0.0.1:1") == 403
        assert status(f"/index.html?{address.query}", Host="other.example") == 403
        assert status(f"/index.html?{address.query}", Host="localhost:9999") == 200  # as through a tunnel

        assert status("/io/guess/frames", **upgrade) == 404
        assert status("/page/..%2fweb.py") in (403, 404)

        for secret in ("", "wrong", "wslink-secret"):
            assert page.goto(f"http://{address.netloc}/?secret={secret}").status == 403
            with ThreadPoolExecutor(1) as thread:
                assert "Authentication failed" in thread.submit(asyncio.run, greet(address.netloc, secret)).result()
        page.goto(url)
        expect(page.locator("#tick")).to_have_count(1)


async def greet(host, secret):
    """What the socket says to a client that skips the page."""
    with pytest.raises(Exception, match="Authentication failed") as refused:
        await asyncio.wait_for(get_client(f"ws://{host}/ws").connect(secret=secret), 20)
    return str(refused.value)


def test_another_address_is_a_choice_and_still_needs_the_token(page):
    with served("--host", "127.0.0.2") as url:
        assert urlsplit(url).hostname == "127.0.0.2"
        assert page.goto(url.partition("?")[0]).status == 403
        page.goto(url)
        expect(page.locator("#strands")).not_to_be_empty()


@pytest.mark.slow
def test_a_frozen_tab_does_not_stall_another(page):
    with served("trefoil") as url:
        frozen = page.context.browser.new_context().new_page()
        frozen.goto(url)
        expect(frozen.locator("#strands")).to_have_text("1")
        debugger = frozen.context.new_cdp_session(frozen)
        debugger.send("Debugger.enable")
        debugger.send("Debugger.pause")
        page.goto(url)
        expect(page.locator("#strands")).to_have_text("1")
        page.wait_for_function(f"+document.getElementById('tick').value > {page.inner_text('#tick')} + 40")
        page.keyboard.press("Home")
        expect(page.locator("#tick")).to_have_text("0")
        debugger.send("Debugger.resume")
        expect(frozen.locator("#tick")).to_have_text("0")
        frozen.context.close()


def test_a_stopped_server_is_mentioned_and_its_edits_are_offered_next_time(page):
    with server_process("hopfion") as (server, url):
        page.goto(url)
        expect(page.locator("#strands")).to_have_text("24")
        page.keyboard.press("Delete")
        expect(page.locator("#strands")).to_have_text("0")
        server.send_signal(signal.SIGTERM)
        expect(page.get_by_role("alert")).to_contain_text("connection to hopfloom is lost")
        assert server.wait(30) == 0
    with served("trefoil") as url:
        page.goto(url)
        page.click("text=Open them")
        expect(page.locator("#scene")).to_have_text("Hopfion")
        expect(page.locator("#strands")).to_have_text("0")
        page.keyboard.press("Home")
        expect(page.locator("#strands")).to_have_text("24")
