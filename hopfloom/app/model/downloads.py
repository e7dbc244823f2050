"""The files that the viewer makes for the user."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image

import hopfloom as hl
from hopfloom.app.model.controller import Controller
from hopfloom.base.parameters import Choice
from hopfloom.core.world import World
from hopfloom.render.comparing import draw_futures
from hopfloom.render.view import View
from hopfloom.scenes.writer import scene_text

PICTURES = {".png": "Picture", ".mp4": "Movie of the timeline", ".gif": "Small looping movie"}
OTHERS = (".hopf", ".toml", ".json")  # the run, its scene and the palette, which have buttons of their own
SERIES_FRAMES, GIF_FRAMES = 100, 150  # at most


def offered(controller: Controller) -> dict[str, str]:
    return PICTURES | {".zip" if suffix == ".pvd" else suffix: title for suffix, title in controller.exports.items()}


def plan(controller: Controller, suffix: str, folder: Path) -> tuple[Path, Callable[[], object]]:
    """The file, and the work that makes it. That needs nothing more of the controller, so any thread may do it."""
    controller.catch_up()
    suffix = Choice(*offered(controller), *OTHERS).check("download", suffix)
    world, end, (width, height) = controller.session.copy(), controller.world.end_tick, controller.size
    path, turns = folder / f"run{suffix}", int(controller.turning)
    palette: Any = controller.brushes.palette.copy() if suffix == ".json" else None
    speed = controller.transport.speed
    stride = max(1, round(speed / 30))

    view, layout = controller.view, controller.what_if.layout
    futures = [each.fork() for each in controller.what_if.futures()] if layout and suffix == ".png" else []

    def picture() -> None:
        if layout:
            draw_futures(pane, futures, layout, view, (2 * width, 2 * height)).save(path)
        else:
            hl.screenshot(world, path, (2 * width, 2 * height))

    def pane(future: World[Any], view: View, size: tuple[int, int]) -> Image.Image:
        hl.screenshot(future, path, size, **vars(view))
        with Image.open(path) as saved:
            return saved.copy()

    def series() -> None:
        (folder / "series").mkdir()
        hl.export(world, folder / "series" / "run.pvd", range(0, end + 1, end // SERIES_FRAMES + 1))
        shutil.make_archive(str(path.with_suffix("")), "zip", folder / "series")

    gif_ticks = range(0, end + 1, max(stride, end // GIF_FRAMES + 1))
    gif_rate = min(50, max(10, speed / gif_ticks.step))
    works: dict[str, Callable[[], object]] = {
        ".hopf": lambda: hl.save(world, path),
        ".toml": lambda: path.write_text(scene_text(world), encoding="utf-8"),
        ".json": lambda: palette.save(path),
        ".png": picture,
        ".mp4": lambda: hl.movie(world, path, range(0, end + 1, stride), (width, height), speed / stride, turns),
        ".gif": lambda: hl.movie(world, path, gif_ticks, (max(16, 400 * width // height), 400), gif_rate, turns),
        ".zip": series,
    }
    return path, works.get(suffix, lambda: hl.export(world, path))
