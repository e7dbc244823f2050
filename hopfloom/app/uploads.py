"""The files that the user gives the viewer: a run, a scene, a palette or curves."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import hopfloom as hl
from hopfloom.actions.patches import Patch
from hopfloom.app.controller import Controller
from hopfloom.app.inbox import collecting_notes
from hopfloom.app.session import Session
from hopfloom.errors import HopfloomError
from hopfloom.files.opening import is_run
from hopfloom.paths import confined_to

CURVES_CAPTION = "Your curves, woven. With the Throw tool, click to throw a ball at them."


def take(controller: Controller, path: Path, palette: bool) -> Future[Any] | None:
    """`path` has the user's name for the file, and must last until the result is done."""
    if palette:
        with _as_named(path):
            added = controller.brushes.take_in(path)
        controller.inbox.say(_palette_report(added, controller.world.grid.lattice), trouble=False)
        return None
    name = controller.library.fresh_name(path.name)

    def read() -> Session:
        with _as_named(path), collecting_notes() as notes:
            session = Session(name, _world(path))
        if notes:
            controller.inbox.say("; ".join(notes).replace(str(path), path.name), trouble=False)
        return session

    return controller.open(name, read)


def _palette_report(added: Mapping[str, Patch], lattice: str) -> str:
    """A sample fits only the lattice that it was taken from, so say where to find those that this world hides."""
    names: dict[str, list[str]] = {}
    for name, patch in added.items():
        names.setdefault(patch.lattice, []).append(name)
    return "; ".join(
        f"added to the palette: {', '.join(names[each])}"
        if each == lattice
        else f"kept for worlds on {each}, and not shown here on {lattice}: {', '.join(names[each])}"
        for each in sorted(names, key=lambda each: each != lattice)
    )


@contextmanager
def _as_named(path: Path) -> Iterator[None]:
    """A refusal names the file as the user knows it, without the temporary folder."""
    try:
        yield
    except HopfloomError as error:
        raise HopfloomError(str(error).replace(str(path), path.name)) from error


def _world(path: Path) -> hl.World[Any]:
    with confined_to(path):
        if path.suffix.lower() == ".toml" or is_run(path):
            return hl.open(path)
        loom = hl.Field()
        loom.apply(hl.Weave(path, quanta=140))
    loom.clear_undo()
    loom.notes = replace(loom.notes, title=path.stem, about=CURVES_CAPTION)
    return loom
