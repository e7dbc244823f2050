"""The files that the user gives the viewer: a run, a scene, a law, a palette or curves."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hopfloom as hl
from hopfloom.app.model.controller import Controller
from hopfloom.app.model.library import styles
from hopfloom.app.model.opening import open_session, start_law
from hopfloom.app.model.session import Session
from hopfloom.app.runtime.command_queue import collecting_notes
from hopfloom.base.errors import HopfloomError
from hopfloom.base.paths import confined_to
from hopfloom.files.opening import is_run
from hopfloom.laws import settings as laws
from hopfloom.laws.declarations import read_law


def take(controller: Controller, path: Path, palette: bool) -> Future[Any] | None:
    """Open an uploaded file. `path` has the user's name for it, and must exist until the result is done."""
    if palette:
        with _as_named(path):
            added = controller.brushes.take_in(path)
        controller.command_queue.say(controller.brushes.report(added, controller.world.grid.lattice), trouble=False)
        return None
    if path.suffix.lower() == laws.SUFFIX:
        with _as_named(path):
            law = read_law(laws.LAW.check("law", path))
        registers = {name: register.dtype for name, register in law.registers.items()}
        if registers == controller.world.registers:
            controller.apply_law(law.text, typed=False)
        else:
            start_law(controller, law.text, path.name)
        return None
    name = controller.library.fresh_name(path.name)

    def read() -> Session:
        with _as_named(path), collecting_notes() as notes:
            session = Session(name, _world(path))
        if notes:
            controller.command_queue.say("; ".join(notes).replace(str(path), path.name), trouble=False)
        return session

    return open_session(controller, name, read)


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
        for style in styles().values():
            if style.from_curves:
                return style.from_curves(path)
    raise HopfloomError(f"{path} is no scene and no saved run")
