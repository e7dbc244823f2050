from pathlib import Path

import nbformat
from nbclient import NotebookClient
from playwright.sync_api import expect

import hopfloom as hl
from hopfloom.app.web.notebook import embed


def test_the_example_runs(gl):
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "tour.ipynb", 4)
    NotebookClient(notebook, timeout=120).execute()
    world, _, viewer, wreck, _, chart, count = (cell.outputs[-1].data for cell in notebook.cells if "outputs" in cell)
    assert '<img src="data:image/jpeg' in world["text/html"]
    assert "<td>present</td>" in world["text/html"]
    assert viewer["text/html"].startswith('<iframe src="http://127.0.0.1:')
    assert not wreck["text/plain"].startswith("6 ")
    assert "image/png" in chart
    assert count["text/plain"] == "6"


def test_the_embedded_viewer_and_the_cells_share_a_world(page, smash, tmp_path):
    viewer = embed(smash, 0)
    try:
        assert embed(smash, 0) is viewer
        (tmp_path / "notebook.html").write_text(viewer._repr_html_())
        page.goto((tmp_path / "notebook.html").as_uri())
        cell = page.frame_locator("iframe")
        expect(cell.locator("#tick")).to_have_text("0")
        smash.step(7)
        assert len(smash._repr_html_()) > 20_000  # a picture drawn beside the viewer's own is not black
        expect(cell.locator("#tick")).to_have_text("7")
        cell.locator("aside >> text=Clear").click()
        expect(cell.locator("#strands")).to_have_text("0")
        assert not hl.topology(smash).strands
    finally:
        viewer.close()
    expect(cell.get_by_role("alert")).to_contain_text("lost")
