"""The viewer in a real browser: each key and each tool, by its effect on the world and on the pixels."""

import base64
import io
import zipfile

import numpy as np
import pytest
import pyvista
from browser import served
from PIL import Image
from playwright.sync_api import expect

import hopfloom as hl
from hopfloom.app.model.commands import KEYS
from hopfloom.render.camera import Camera
from hopfloom.render.view import view_of

SMALL_COPY = """(canvas) => {
  const copy = Object.assign(document.createElement("canvas"), { width: 169, height: 128 });
  Object.assign(copy.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(canvas, 0, 0, 169, 128);
  return copy.toDataURL();
}"""


class Tab:
    def __init__(self, page, url, folder):
        self.page, self.folder, self.pressed = page, folder, set()
        page.goto(url)
        page.wait_for_function("+document.getElementById('tick')?.value > 0")  # it opens playing
        self.press("Home").shows(tick="0")
        self.box = page.locator("#picture").bounding_box()

    def press(self, *keys):
        for key in keys:
            self.pressed.add(key)
            arrow = any(key.endswith(way) for way in ("Left", "Right", "Up", "Down"))
            *held, last = key.replace("Ctrl", "Control").split("+")
            self.page.keyboard.press("+".join([*held, "Arrow" * arrow + (last if last[1:] else last.lower())]))
        return self

    def shows(self, **texts):
        for name, text in texts.items():
            expect(self.page.locator(f"#{name}")).to_have_text(text)
        return self

    def pixels(self, wanted=lambda _: True):
        """The picture, as soon as it is what is `wanted`."""
        for _ in range(150):
            png = base64.b64decode(self.page.locator("#picture").evaluate(SMALL_COPY).partition(",")[2])
            if wanted(pixels := np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)):
                return pixels
            self.page.wait_for_timeout(50)
        pytest.fail("the picture never became what was wanted")

    def unlike(self, before, share=0.01):
        return self.pixels(lambda now: changed(now, before) > share)

    def like(self, before):
        return self.pixels(lambda now: changed(now, before) < 0.002)

    def at(self, x, y):
        return self.box["x"] + x * self.box["width"], self.box["y"] + (1 - y) * self.box["height"]

    def over(self, world, point, **view):
        camera = Camera(world, view_of(world, view), (self.box["width"], self.box["height"]))
        return np.ravel(camera.project(np.array([point], float))[:2]) / camera.size

    def drag(self, start, end, button="left"):
        self.page.mouse.move(*self.at(*start))
        self.page.mouse.down(button=button)
        self.page.mouse.move(*self.at(*end), steps=6)
        self.page.mouse.up(button=button)

    def click(self, *place):
        self.page.mouse.click(*self.at(*place))

    def download(self, *buttons):
        with self.page.expect_download() as download:
            for button in buttons:
                self.page.click(button)
        download.value.save_as(path := self.folder / download.value.suggested_filename)
        return path

    def upload(self, button, path):
        with self.page.expect_file_chooser() as chooser:
            self.page.click(button)
        chooser.value.set_files(path)

    def world(self):
        return hl.open(self.download("#save"))

    def type(self, label, value):
        self.page.get_by_label(label, exact=True).fill(value)
        self.page.keyboard.press("Enter")


def changed(a, b):
    return (abs(a - b).max(axis=-1) > 40).mean()


def pressed(page, text):
    expect(page.locator(f":is(nav, aside) [aria-pressed=true]:text-is('{text}')")).to_be_visible()


@pytest.mark.slow
def test_every_key(page, tmp_path):
    with served("hopfion", "--set", "ticks=60") as url:
        tab = Tab(page, url, tmp_path)
        start = tab.pixels(lambda now: (now[..., 0] > 120).mean() > 0.02)
        tab.press("Shift+Right", "Shift+Right", "Left").shows(tick="19").unlike(start)
        tab.press("Shift+Left", "Right").shows(tick="10")
        tab.press("Space")
        page.wait_for_function("+document.getElementById('tick').value > 61")
        tab.press("Space", "Home", "End")
        page.wait_for_function("document.getElementById('tick').value === document.getElementById('timeline').max")
        tab.press("B").shows(tick="0").like(start)

        for there, back in (("V", "R"), ("T", "R"), ("D", "D"), ("C", "C" * 8), ("S", "S"), "UU", "YY"):
            tab.press(there).unlike(start)
            tab.press(*back).like(start)
        sliced = tab.press("S").unlike(start)
        tab.press(*["Up"] * 12).unlike(sliced)
        tab.press(*["Down"] * 12).like(sliced)
        tab.press("X").unlike(sliced)
        tab.press("S").like(start)

        for key, strands in (("Delete", "0"), ("W", "1")):
            tab.press(key).shows(strands=strands).unlike(start)
            expect(tab.press("I").page.locator(".panes")).to_be_visible()
            tab.press("Ctrl+Z").shows(strands="24", tick="0").like(start)
        tab.press("Ctrl+Shift+Z").shows(strands="1")
        tab.press("Ctrl+Z", "F").unlike(start, 0.2)
        tab.press("Ctrl+Z").like(start)

        for key, name in zip("0512349", ("orbit", "plot", "throw", "weave", "paint", "sample", "sample"), strict=True):
            tab.press(key)
            pressed(page, name)
        tab.press(*"678", "]", "]", "[")
        expect(page.get_by_label("radius")).to_have_value("16")
        page.mouse.move(*tab.at(0.3, 0.5))
        tab.press("Enter")
        expect(page.locator("#sampled")).to_be_visible()
        tab.press("K")
        expect(page.get_by_label("Brush").locator("[aria-pressed=true]")).to_have_text("sample")
        tab.press("P")
        pressed(page, "wall")

        tab.press("N")
        expect(page.locator("#scene")).not_to_have_text("Hopfion")
        assert tab.pressed == set(KEYS)
        for key, sheet in (("?", "#help"), ("G", "#gallery")):
            tab.press(key)
            expect(page.locator(sheet)).to_be_visible()


def test_throw_pick_weave_scrub_and_reload(page, tmp_path):
    with served("hopfion") as url:
        tab, loom = Tab(page, url, tmp_path), hl.open("hopfion")
        expect(page.locator("#totals")).to_contain_text("total linking 276")
        whole, injected = tab.pixels(lambda now: now.max() > 200), page.inner_text("#injected")
        place = tab.over(loom, hl.topology(loom).strands[23].points[0])
        page.mouse.move(*tab.at(*place))
        expect(page.locator("#probe")).to_contain_text("quanta")
        expect(page.locator(".outlines polyline")).to_have_count(2)  # the ball and its flight

        page.click("nav >> text=orbit")
        tab.click(*place)
        expect(page.locator(".matrix i")).to_be_visible()
        tab.pixels(lambda now: (now[..., 2] - now[..., 0] > 10).sum() > 10)
        page.locator(".matrix img").click(position={"x": 50, "y": 1})
        tab.like(whole)

        page.click("nav >> text=throw")
        tab.click(*place)
        expect(page.locator("#strands")).not_to_have_text("24")
        expect(page.locator(".events .cut")).not_to_have_count(0)
        page.click("#play")
        tab.unlike(whole)
        page.click("#undo")
        tab.shows(injected=injected, tick="0")

        bar = page.locator("#timeline").bounding_box()
        page.mouse.move(bar["x"] + bar["width"] / 2, bar["y"] + 20)
        page.mouse.down()
        tab.unlike(whole)
        page.mouse.move(bar["x"] - 20, bar["y"], steps=8)
        page.mouse.up()
        tab.shows(tick="0").like(whole)
        page.reload()
        tab.like(whole)
        tab.drag((0.5, 0.5), (0.6, 0.3))
        tab.unlike(whole)
        tab.shows(injected=injected)

        page.click("nav >> text=weave")
        tab.type("curves", "8_19*")
        page.click("aside >> text=Clear")
        tab.click(0.5, 0.5)
        expect(page.locator("#topology")).to_contain_text("8_19 (mirror)")


def test_paint_on_the_torus_sample_and_keep_a_palette(page, tmp_path):
    (tmp_path / "empty.toml").write_text('[world]\nlattice = "oct8"')
    with served(str(tmp_path / "empty.toml")) as url:
        tab, field = Tab(page, url, tmp_path), hl.Field("oct8")
        empty = tab.pixels(lambda now: now.max() > 20)
        tab.type("radius", "0")
        tab.click(*tab.over(field, (210, 157)))
        tab.shows(present="120")
        assert tab.world()["quanta"][157, 210] == 120

        tab.type("radius", "6")
        tab.drag(tab.over(field, (190, 200)), tab.over(field, (230, 200)))
        painted = tab.unlike(empty, 0.003)
        tab.drag((0.5, 0.3), (0.6, 0.3), "right")
        tab.unlike(painted, 0.003)
        page.click("header >> text=flat")
        page.click("nav >> text=sample")
        tab.click(*tab.over(field, (210, 160), mode="flat"))
        page.click("aside >> text=Use the sample")
        palette = tab.download("text=Export palette")
        assert hl.Palette.load(palette)["sample"].totals["quanta"] == 120
        tab.click(*tab.over(field, (100, 203), mode="flat"))
        assert tab.world()["quanta"][200, 100] == 120

        tab.upload("text=Import palette", palette)
        page.click("button:text-is('sample 2')")
        palette.write_text('{"brushes": 3}')
        tab.upload("text=Import palette", palette)
        expect(page.locator(".trouble")).to_contain_text("palette.json")
        tab.press("Ctrl+Z", "Ctrl+Z").shows(present="120")


def test_a_pinch_zooms_and_paints_nothing(page, tmp_path):
    with served("comets") as url:
        tab, touch = Tab(page, url, tmp_path), page.context.new_cdp_session(page)
        before, injected = tab.pixels(lambda now: now.max() > 200), page.inner_text("#injected")
        for kind, *columns in (
            ("Start", 380),
            ("Start", 380, 420),
            ("Move", 330, 470),
            ("End",),
            ("Start", 400),
            ("End",),
        ):
            if columns == [400]:
                tab.unlike(before, 0.1)
                tab.shows(injected=injected)
            fingers = [{"x": x, "y": 420, "id": number} for number, x in enumerate(columns)]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
        expect(page.locator("#injected")).not_to_have_text(injected)  # but a tap paints


@pytest.mark.parametrize(("scene", "tool"), [("slab", "throw"), ("daisy", "well")])
@pytest.mark.slow
def test_other_kinds_of_world_plug_in(page, tmp_path, scene, tool):
    with served() as url:
        tab = Tab(page, url, tmp_path)
        loom = tab.pixels(lambda now: now.max() > 200)
        page.click("#scene")
        page.click(f"[data-scene={scene}]")
        page.click(f"nav >> text={tool}")
        expect(page.locator("#strands")).to_have_count(0)
        tab.unlike(loom)
        injected = page.locator("[id$=injected]").first.inner_text()
        tab.click(0.5, 0.4)
        expect(page.locator("[id$=injected]").first).not_to_have_text(injected)


def test_downloads_and_uploads(page, tmp_path, state_folder):
    with served("trefoil", "--set", "ticks=3") as url:
        page.set_viewport_size({"width": 760, "height": 360})
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        tab = Tab(page, url, tmp_path)
        page.click("[aria-label=Inspector]")
        tab.type("redshift", "2")
        tab.press("Right").shows(tick="1")

        def export(suffix):
            return tab.download("header >> text=Export", f"#export >> text={suffix}")

        assert f"{pyvista.read(export('.vti')).field_data['present'][0]:,}" == page.inner_text("#present")
        assert "run.pvd" in zipfile.ZipFile(export(".zip")).namelist()
        assert Image.open(export(".png")).getextrema()[0][1] > 200
        assert Image.open(export(".gif")).n_frames == 4
        assert export(".mp4").read_bytes()[4:8] == b"ftyp"
        page.click("header >> text=Export")
        page.click("text=Copy as scene")
        expect(page.get_by_role("alert")).to_contain_text("on the clipboard")
        assert "settings = { redshift = 2 }" in page.evaluate("navigator.clipboard.readText()")

        saved = tab.download("#save")
        page.wait_for_selector("#save:not(.unsaved)")
        assert next(state_folder.glob("unsaved/* downloaded *")).read_bytes() == saved.read_bytes()
        np.savetxt(tmp_path / "mine.txt", hl.curves("5_2")[0])
        tab.upload("header >> text=Open", tmp_path / "mine.txt")
        tab.shows(scene="mine")
        expect(page.locator("#topology")).to_contain_text("5_2")
        tab.upload("header >> text=Open", saved)
        tab.shows(scene="Trefoil", tick="1")

        tab.press("Shift+Right").type("dissipation", "3")
        (tmp_path / "slow.toml").write_text("start_tick = 1_000_000_000")
        tab.upload("header >> text=Open", tmp_path / "slow.toml")
        page.click(".task >> text=Cancel")
        expect(page.locator(".task")).to_have_count(0)
        tab.shows(scene="Trefoil")


def test_a_refusal_is_a_toast_and_names_stay_text(page, tmp_path, state_folder):
    state_folder.mkdir()
    (state_folder / "palette.json").write_text("{")
    title = "<img src=x id=injected-html>{{ 6 * 7 }}"
    with served("smash", "--set", f"title={title}", "--set", f"about={title}") as url:
        tab = Tab(page, url, tmp_path).shows(scene=title)
        expect(page.get_by_role("alert")).to_contain_text("not valid JSON")  # from before the page was there
        expect(page.locator(".about")).to_have_text(title)
        tab.type("redshift", "99")
        expect(page.get_by_role("alert")).to_contain_text("from 0 to 32")
        expect(page.get_by_label("redshift")).to_have_value("0")
        tab.upload("header >> text=Open", {"name": f"{title}.hopf", "mimeType": "text/plain", "buffer": b"no run"})
        expect(page.get_by_role("alert")).to_contain_text(title)
        expect(page.locator("#injected-html")).to_have_count(0)
