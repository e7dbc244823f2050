"""What the worlds that can run a law's text have in common."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom.base.paths import confined_to
from hopfloom.core.edits import Edit
from hopfloom.core.grid import Nodes
from hopfloom.core.world import World
from hopfloom.laws.engine import LawEngine
from hopfloom.laws.settings import LAW, LawSettings

LawEngineT = TypeVar("LawEngineT", bound=LawEngine)


class LawWorld(World[LawEngineT]):
    """The law's settings, readings, tallies and derived quantities are the world's."""

    @property
    def settings(self) -> LawSettings:
        return self._engine.settings

    @property
    def layout_varies(self) -> bool:
        scheduled = (getattr(action, "settings", ()) for action, _ in self.history.timeline.schedule)
        return bool(self._later_laws()) or any("law" in keys for keys in scheduled)

    def compile(self, settings: Mapping[str, Any]) -> None:
        """Do the slow part of `configure(**settings)`, or raise what it would. The world may run on meanwhile."""
        self._engine.compile(self.settings.replace(settings, "setting"))

    def reconfigured(self, settings: Mapping[str, Any]) -> Edit:
        edit = super().reconfigured(settings)
        self.compile(dict(edit.settings))
        return edit

    def patch(self, nodes: Nodes | None, values: Mapping[str, ArrayLike]) -> Edit:
        """As for any world, but a constant is stored once, and not for each node."""
        shape = self.grid.shape if nodes is None else nodes.shape
        arrays = {
            name: self.checked(name, given, () if np.isscalar(given) else shape) for name, given in values.items()
        }
        return Edit.of(arrays if nodes is None else {"nodes": nodes, **arrays})

    def tallies(self) -> dict[str, float]:
        """The running total of each `tally` in the law."""
        return self._sums(tallies=True)

    def readout(self) -> dict[str, str | float]:
        return {**self._sums(tallies=False)}

    def _sums(self, tallies: bool) -> dict[str, float]:
        with self.lock:
            sums, columns = self._engine.sums(), self._engine.columns
        names = columns.tallies if tallies else columns.readings
        return {name: int(sums[name]) if sums[name].is_integer() else sums[name] for name in names}

    def _series(self, readings: NDArray[np.void]) -> dict[str, NDArray[Any]]:
        """A series is NaN at the ticks whose law does not have it."""
        keys, series = readings["columns"], dict[str, NDArray[Any]]()
        used = dict.fromkeys(keys[np.flatnonzero(np.diff(keys, prepend=-1))].tolist())
        with self.lock:
            known = self._engine.known_columns
            if used.keys() - known:
                self._meet_every_law()
        for key in filter(known.__contains__, used):
            for slot, name in enumerate(known[key].names):
                values = series.setdefault(name, np.full(len(keys), np.nan))
                np.copyto(values, readings["sums"][:, slot], where=keys == key)
        return series

    def _later_laws(self) -> list[Any]:
        """What each change of law in the history changed it to."""
        return [value for event in self.events for name, value in event.edit.settings if name == "law"]

    def _every_law(self) -> list[str | None]:
        """The text of each law in the history."""
        first: Any = self.history.keyframes.latest(0).state
        with confined_to():
            return [law and LAW.check("law", law) for law in {first.settings.law, *self._later_laws()}]

    def _meet_every_law(self) -> None:
        """A fork, or a run from a file, has laws in its history that its engine has not run."""
        for law in self._every_law():
            self._engine.columns_of(law)
