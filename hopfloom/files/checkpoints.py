"""A file that one long run keeps saving to, and resumes from."""

import logging
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from hopfloom.base.errors import HopfloomError, blaming
from hopfloom.base.interrupts import HeldInterrupt
from hopfloom.base.output_guard import WrittenElsewhere
from hopfloom.base.paths import destination
from hopfloom.core.world import World
from hopfloom.files import runs
from hopfloom.files.opening import RESOURCES, run_overrides

SHORTEST_WAIT = 5.0  # seconds between saves
WAIT_PER_SAVE = 20  # so that saving takes at most about a twentieth of the time


class Checkpoints:
    """Saves a run from time to time. `world` is the given world, or the same run from the file if that has gone
    further.

    Use it inside `guarding_outputs`. A file that holds anything else is replaced only with `overwrite`.
    """

    def __init__(
        self, path: str | os.PathLike[str], world: World[Any], overrides: Mapping[str, Any], overwrite: bool
    ) -> None:
        self.target, self.world = destination(path, runs.SUFFIX, resumes=True), world
        self._due = time.monotonic() + SHORTEST_WAIT
        self._saved_revision: object = None
        if self.target.exists():
            in_the_way = f"{self.target} is in the way; choose another name, or pass --overwrite"
            with suppress(HopfloomError) if overwrite else blaming(in_the_way):
                self._resume({key: value for key, value in overrides.items() if key.endswith(RESOURCES)})

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        """Save now, if anything has changed. Ctrl-C is held back until the file is written."""
        with HeldInterrupt():
            if self.world.revision is not self._saved_revision:
                self._save()

    def _save(self) -> None:
        start = time.monotonic()
        try:
            runs.save(self.world, self.target)
        except WrittenElsewhere as elsewhere:
            logging.getLogger("hopfloom").warning("%s", elsewhere)
            self.target = elsewhere.path
        self._saved_revision, now = self.world.revision, time.monotonic()
        self._due = now + max(SHORTEST_WAIT, WAIT_PER_SAVE * (now - start))

    def _resume(self, resources: Mapping[str, Any]) -> None:
        saved = runs.read(self.target, run_overrides(resources)["world"])
        if runs.identity(saved) != runs.identity(self.world):
            raise HopfloomError("it holds a different run")
        if saved.last_tick > self.world.last_tick:
            saved.notes, self.world = self.world.notes, saved
