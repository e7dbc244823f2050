"""The files that the user gives the viewer: a run, a scene, a palette or curves."""

from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

import hopfloom as hl
from hopfloom.app.controller import Controller
from hopfloom.app.session import Session
from hopfloom.errors import HopfloomError
from hopfloom.paths import confined_to


def take(controller: Controller, path: Path, palette: bool) -> Future[Any] | None:
    """`path` has the user's name for the file, and must last until the result is done."""
    if palette:
        names = _as_named(path, lambda: controller.brushes.take_in(path))
        controller.inbox.say(f"added to the palette: {', '.join(names)}", trouble=False)
        return None
    name = controller.library.fresh_name(path.name)
    return controller.open(name, lambda: Session(name, _as_named(path, lambda: _world(path))))


def _as_named(path: Path, work: Any) -> Any:
    try:
        return work()
    except HopfloomError as error:
        raise HopfloomError(str(error).replace(str(path), path.name)) from error


def _world(path: Path) -> hl.World[Any]:
    with confined_to(path):
        if path.suffix.lower() in (".hopf", ".toml"):
            return hl.open(path)
        loom = hl.Field()
        loom.apply(hl.Weave(path, quanta=140))
    loom.clear_undo()
    loom.notes = replace(loom.notes, title=path.stem, about="Your curves, woven. Click to throw a ball at them.")
    return loom
