"""The viewer in a real browser."""

import asyncio
import http.client
import io
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import numpy as np
import pytest
import pyvista
from browser import CHROMIUM, browser_page, served
from PIL import Image
from playwright.sync_api import expect
from trame.app import get_client

expect.set_options(timeout=30_000)


@pytest.fixture
def page(gl, need):
    need(found=CHROMIUM, what="Chromium")
    with browser_page() as page:
        errors = []
        page.on("pageerror", errors.append)
        yield page
        assert not errors


def pixels_once(page, wanted):
    """The picture, as soon as it is what is `wanted`."""
    for _ in range(100):
        shot = page.screenshot(clip=page.locator("main").bounding_box())
        pixels = np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)
        if wanted(pixels):
            return pixels
        page.wait_for_timeout(100)
    pytest.fail("the picture never became what was wanted")


def changed(a, b):
    return (abs(a - b).max(axis=-1) > 60).mean()


def drag_timeline(page, share):
    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * share, box["y"], steps=8)
    page.mouse.up()


def test_throw_slice_rewind_and_export(page, tmp_path):
    with served("hopfion") as url:
        page.goto(url)
        expect(page.locator("#tick")).not_to_have_text("0")  # it opens playing
        page.keyboard.press("Home")
        expect(page.locator("#tick")).to_have_text("0")
        page.wait_for_timeout(1000)
        whole = pixels_once(page, lambda now: (now[..., 0] > 120).mean() > 0.03)
        injected = page.inner_text("#injected")

        page.keyboard.press("Shift+ArrowRight")
        expect(page.locator("#tick")).to_have_text("10")
        page.mouse.click(330, 400)
        expect(page.locator("#injected")).not_to_have_text(injected)
        expect(page.locator("#strands")).not_to_have_text("24")
        page.click("#play")
        expect(page.locator("#play")).to_have_attribute("data-playing", "0")
        wreck = pixels_once(page, lambda now: changed(now, whole) > 0.01)

        page.click("button:text-is('slice')")
        sliced = pixels_once(page, lambda now: changed(now, wreck) > 0.1)
        page.locator("#position").fill("2")
        pixels_once(page, lambda now: changed(now, sliced) > 0.1)
        page.click("button:text-is('volume')")

        page.click("button:text-is('Export')")
        with page.expect_download() as download:
            page.click("text=.vti")
        download.value.save_as(tmp_path / download.value.suggested_filename)
        data = pyvista.read(tmp_path / f"hopfion-{page.inner_text('#tick')}.vti")
        assert f"{data.field_data['present'][0]:,}" == page.inner_text("#present")

        drag_timeline(page, 0)
        expect(page.locator("#tick")).to_have_text("0")
        expect(page.locator("#strands")).to_have_text("24")
        pixels_once(page, lambda now: changed(now, whole) < 0.0005)

        page.reload()
        pixels_once(page, lambda now: changed(now, whole) < 0.0005)
        page.mouse.move(500, 300)
        page.mouse.down()
        page.mouse.move(560, 380, steps=5)
        page.mouse.up()
        pixels_once(page, lambda now: changed(now, whole) > 0.02)
        expect(page.locator("#injected")).to_have_text(injected)

        page.select_option("#scene", "hopfion-dense")
        expect(page.locator("#strands")).to_have_text("96")


def test_a_refusal_is_a_toast_and_a_title_stays_text(page):
    title = "<img src=x id=injected-html>{{ 6 * 7 }}"
    with served("smash", "--set", f"title={title}", "--set", f"about={title}") as url:
        page.goto(url)
        expect(page.locator(".about")).to_have_text(title)
        expect(page.locator("#injected-html")).to_have_count(0)
        page.get_by_label("redshift").fill("99")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("from 0 to 32")
        expect(page.get_by_label("redshift")).to_have_value("0")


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


def test_the_weave_tool_and_the_topology_panel(page, tmp_path):
    (tmp_path / "ring.txt").write_text("0 0 0\n1 0 0\n0 1 0")
    with served("hopfion") as url:
        page.goto(url)
        expect(page.locator("#topology")).to_contain_text("24 × 0_1")
        expect(page.locator("#topology")).to_contain_text("total linking 276")
        expect(page.get_by_alt_text("Linking matrix")).to_be_visible()

        page.click("button:text-is('weave')")
        page.get_by_label("curves").fill(str(tmp_path / "ring.txt"))
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("unknown knot")  # the browser may name no file
        page.get_by_label("curves").fill("8_19*")
        page.keyboard.press("Enter")
        page.click("text=Weave in an emptied box")
        expect(page.locator("#topology")).to_have_text("8_19 (mirror)")

        page.click("button:text-is('Export')")
        page.mouse.click(500, 300)  # only closes the menu
        page.click("button:text-is('strand')")
        expect(page.locator("aside")).to_contain_text("A colour for each strand")
        expect(page.locator(".marks i")).to_have_count(3)

        page.select_option("#scene", "knot-gallery")
        expect(page.locator("#topology")).to_contain_text("7_2")
        pixels_once(page, lambda now: (now.max(axis=-1) - now[..., 0] > 80).mean() > 0.002)  # not the colours of heat
