"""A file that one long run keeps saving to, and resumes from."""

import logging
import os
import secrets
import time
from collections.abc import Mapping
from typing import Any

from hopfloom.errors import HopfloomError, blaming
from hopfloom.files import runs
from hopfloom.files.opening import RESOURCES, run_overrides
from hopfloom.paths import destination
from hopfloom.worlds.interrupts import HeldInterrupt
from hopfloom.worlds.world import World

SHORTEST_WAIT = 5.0  # seconds between saves
WAIT_PER_SAVE = 20  # so that saving takes at most about a twentieth of the time


class Checkpoints:
    """`world` is the given one, or the same run from the file if that has gone further. No other run is replaced."""

    def __init__(
        self, path: str | os.PathLike[str], world: World[Any], overrides: Mapping[str, Any], overwrite: bool
    ) -> None:
        self.target, self.world = destination(path, runs.SUFFIX), world
        self._seen, self._due = self._stamp(), time.monotonic() + SHORTEST_WAIT
        self._saved_revision: object = None
        if self._seen and not overwrite:
            with blaming(f"{self.target} is in the way; choose another name, or pass --overwrite"):
                self._resume({key: value for key, value in overrides.items() if key.endswith(RESOURCES)})

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        """Ctrl-C waits for it."""
        with HeldInterrupt():
            if self.world.revision is not self._saved_revision:
                self._save()

    def _save(self) -> None:
        start = time.monotonic()
        if self._stamp() not in (self._seen, None):
            taken, self.target = self.target, self.target.with_stem(f"{self.target.stem}-{secrets.token_hex(3)}")
            logging.getLogger("hopfloom").warning("%s was changed meanwhile; this run goes to %s", taken, self.target)
        runs.save(self.world, self.target)
        self._seen, self._saved_revision, now = self._stamp(), self.world.revision, time.monotonic()
        self._due = now + max(SHORTEST_WAIT, WAIT_PER_SAVE * (now - start))

    def _resume(self, resources: Mapping[str, Any]) -> None:
        saved = runs.read(self.target, run_overrides(resources)["world"])
        if runs.identity(saved) != runs.identity(self.world):
            raise HopfloomError("it holds a different run")
        if saved.last_tick > self.world.last_tick:
            saved.notes, self.world = self.world.notes, saved

    def _stamp(self) -> tuple[int, int] | None:
        return ((found := self.target.stat()).st_ino, found.st_mtime_ns) if self.target.exists() else None
