import io
from importlib import metadata

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import hopfloom as hl
from hopfloom.core.world import Notes
from hopfloom.files.page import writing

TITLE = '</title></script><script>window.ran = 1</script><!-- $data & "é"'


@pytest.fixture
def visit(page):
    """Opens a page with the network off. It must ask for no other file, and report no error."""
    asked, errors = [], []
    page.context.set_offline(True)
    page.set_viewport_size({"width": 480, "height": 400})
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))

    def opened(path):
        page.goto(path.as_uri())
        expect(page.locator("#tick")).to_contain_text("tick")
        return page

    yield opened
    assert (len(asked), errors) == (1, [])


def picture(page):
    """The canvas, without the text on it, once all that was asked for is drawn."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    shot = page.screenshot(clip=page.locator("canvas").bounding_box(), style="header { display: none }")
    return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)


def coloured(pixels):
    return np.ptp(pixels, axis=-1) > 40


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def test_a_page_is_turned_zoomed_and_played_with_no_network(visit, tmp_path):
    loom = hl.Field(size=(40, 30, 24))
    loom.apply(hl.Weave("trefoil"))
    loom.schedule(hl.Clear(), 30)
    loom.notes = Notes(TITLE)
    view = {"background": "white", "color": "strand", "azimuth": 20, "elevation": 70, "thickness": 2}
    hl.export(loom, tmp_path / "a.html", range(0, 31, 10), caption=f"{TITLE} {{tick}}", speed=10, **view)
    assert loom.last_tick == 0
    page = visit(tmp_path / "a.html")
    assert (page.title(), page.inner_text("h1"), page.inner_text("#caption")) == (TITLE, TITLE, f"{TITLE} 0")
    assert page.evaluate("window.ran") is None

    first = picture(page)
    hl.screenshot(loom, tmp_path / "a.png", first.shape[1::-1], style="solid", **view)
    assert first[0, 0].tolist() == [255, 255, 255]
    assert overlap(coloured(first), coloured(np.asarray(Image.open(tmp_path / "a.png")).astype(int))) > 0.7

    page.mouse.move(200, 150)
    page.mouse.down()
    page.mouse.move(300, 120)
    page.mouse.up()
    assert 0 < overlap(coloured(first), turned := coloured(picture(page))) < 0.5
    page.mouse.wheel(0, 460)  # half the size
    assert coloured(picture(page)).sum() == pytest.approx(turned.sum() / 4, rel=0.25)
    page.mouse.dblclick(200, 150)
    assert np.array_equal(picture(page), first)

    page.fill("#timeline", "3")
    expect(page.locator("#tick")).to_have_text("tick 30")
    assert not coloured(picture(page)).any()
    page.click("#play")
    expect(page.locator("#tick")).to_have_text("tick 10")
    page.click("text=Pause")
    expect(page.locator("#play")).to_have_text("Play")


@pytest.mark.parametrize("mode", ["torus", "flat"])
def test_a_flat_worlds_colours_are_where_a_picture_has_them(visit, tmp_path, mode):
    field = hl.Field("hex6", (60, 30))
    field.apply(hl.Fill("ball", center=(28, 14), radius=4, quanta=150, spin=1))
    hl.export(field, tmp_path / "a.html", [0], mode=mode, color="spin")
    shown = picture(visit(tmp_path / "a.html"))
    hl.screenshot(field, tmp_path / "a.png", shown.shape[1::-1], mode=mode, color="spin")
    drawn = np.asarray(Image.open(tmp_path / "a.png"))
    assert overlap(shown.max(axis=-1) > 110, drawn.max(axis=-1) > 110) > 0.6


def test_a_pages_scale_bar_is_true(visit, tmp_path):
    (ring,) = hl.curves("0_1")
    hl.export(ring * 7 / np.ptp(ring[:, 0]), tmp_path / "a.html", axes=True, elevation=90, thickness=0.2)
    page = visit(tmp_path / "a.html")
    pixels_a_unit = np.ptp(np.nonzero(coloured(picture(page)))[1]) / 7.2
    bar = page.locator("#scale")
    assert bar.bounding_box()["width"] == pytest.approx(float(bar.inner_text()) * pixels_a_unit, rel=0.03)


def test_a_page_has_the_licence_of_its_library(tmp_path):
    hl.export("3_1", tmp_path / "a.html")
    text = (tmp_path / "a.html").read_text("utf-8")
    assert "Three.js Authors" in text
    assert metadata.distribution("k3d").read_text("licenses/LICENSE.txt").strip().splitlines()[-1] in text


def test_a_page_that_would_be_too_large_is_refused_early(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "MOST_MEGABYTES", 2)
    field = hl.Field("oct8", (100, 100))
    field.apply(hl.Fill(quanta=(0, 200), spin=(1, 8)))
    field.schedule(hl.Throw((900, 900), (1, 0)), 20)  # it would fail, if the export came so far
    with pytest.raises(hl.HopfloomError, match=r"limit is 2 MB; about \d+ frames would fit"):
        hl.export(field, tmp_path / "a.html", range(5000), color="spin")
    assert not list(tmp_path.iterdir())


def test_a_world_with_no_title_gets_no_heading(tmp_path):
    hl.export(hl.Field(size=(8, 8, 8)), tmp_path / "a.html", [0])
    assert "<h1></h1>" in (tmp_path / "a.html").read_text("utf-8")
