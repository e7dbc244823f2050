"""The manual's examples run."""

import re
from pathlib import Path

import pytest

import hopfloom as hl

ROOT = Path(__file__).parents[1]


def blocks(language):
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    found = ((page, re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)) for page in pages)
    return [pytest.param(block, id=page.name) for page, page_blocks in found for block in page_blocks]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples(code, gl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code, names)
    assert names["hl"] is hl
    assert {path.name for path in tmp_path.iterdir()} >= set(re.findall(r'"(\w+\.[a-z]+)"\)', code))


@pytest.mark.parametrize("text", blocks("toml"))
def test_scene_examples(text, tmp_path):
    (tmp_path / "scene.toml").write_text(text, "utf-8")
    world = hl.open(tmp_path / "scene.toml")
    world.seek(world.notes.ticks)
    assert any(world.books().values())
