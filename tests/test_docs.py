"""The manual's examples run."""

import re
from pathlib import Path

import pytest

import hopfloom as hl
from hopfloom.scenes.loader import catalogue

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    found = ((page, re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)) for page in PAGES)
    return [pytest.param(block, id=page.name) for page, page_blocks in found for block in page_blocks]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples(code, gl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code, names)
    assert names["hl"] is hl
    assert {path.name for path in tmp_path.iterdir()} >= set(re.findall(r'"(\w+\.[a-z]+)"\)', code))


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
            linked = page.parent / (target or page.name)
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], (page.name, anchor)


def test_the_manual_has_every_scene_and_every_public_name():
    gallery, reference = ((ROOT / "docs" / name).read_text("utf-8") for name in ("gallery.md", "reference.md"))
    assert [s["name"] for s in catalogue() if s["about"] not in gallery] == [], "run tools/make_gallery.py"
    assert [name for name in hl.__all__ if getattr(hl, name) and not re.search(rf"hl\.{name}\b", reference)] == []


@pytest.mark.parametrize("text", blocks("toml"))
def test_scene_examples(text, tmp_path):
    (tmp_path / "scene.toml").write_text(text, "utf-8")
    world = hl.open(tmp_path / "scene.toml")
    world.seek(world.notes.ticks)
    assert any(world.books().values())
