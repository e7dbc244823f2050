"""A law's text as a world."""

import os
from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from hopfloom.base import machine
from hopfloom.base.errors import HopfloomError
from hopfloom.core.actions.throw import Throw
from hopfloom.core.edits import Edit
from hopfloom.core.grid import Grid, Points
from hopfloom.core.registry import KINDS
from hopfloom.core.world import SEED
from hopfloom.knots.actions import Weave
from hopfloom.knots.strands import Topology
from hopfloom.knots.vortices import trace_vortices
from hopfloom.laws.declarations import read_law
from hopfloom.laws.engine import LawEngine
from hopfloom.laws.runner import Tiles
from hopfloom.laws.settings import BUILT_IN, LAW, LawSettings
from hopfloom.laws.world import LawWorld

if TYPE_CHECKING:
    from hopfloom.worlds.automaton.vortices import VortexWeaver


class Ledger(SimpleNamespace):
    """The running total of each of the law's tallies."""


class Automaton(LawWorld[LawEngine]):
    """A world under a law that you write. It starts as vacuum. A law with the field's five registers gives a `Field`.

    Args:
        law: The name of a built-in law, the path of a .law file, or the text itself.
        lattice: "fcc12" (in 3D), "oct8" or "hex6".
        size: `(nx, ny)` or `(nx, ny, nz)`.
        boundary: "periodic", "open" or "wall".
        seed: The seed of the law's `random()`.
        threads: By default one for each core. They change the speed, and never the result.
        history_mb: The memory that keyframes may take.
        **settings: Any of those that the law declares.

    Example:
        dish = hl.Automaton("gray-scott", "hex6", feed=0.035)
        dish.apply(hl.Fill("ball", radius=6, u=0.5, v=0.25))
    """

    kind, settings_type, style = "automaton", LawSettings, "hopfloom.worlds.automaton.style:STYLE"

    def __new__(
        cls,
        law: str | os.PathLike[str] | None = None,
        lattice: str = "fcc12",
        size: Sequence[int] | None = None,
        boundary: str = "periodic",
        seed: int = 0,
        threads: int | None = None,
        history_mb: float = 256,
        **settings: Any,
    ) -> Any:
        field: Any = KINDS.get("field")
        if law is None or field is None or cls is not Automaton or not field.can_run(read_law(LAW.check("law", law))):
            return super().__new__(cls)
        return field(lattice, size, boundary, law=law, seed=seed, threads=threads, history_mb=history_mb, **settings)

    def __init__(
        self,
        law: str | os.PathLike[str] | None = None,
        lattice: str = "fcc12",
        size: Sequence[int] | None = None,
        boundary: str = "periodic",
        seed: int = 0,
        threads: int | None = None,
        history_mb: float = 256,
        **settings: Any,
    ) -> None:
        rules = LawSettings.from_keys({"law": _given(law), **settings}, "setting")
        grid = Grid(lattice, size, boundary)
        super().__init__(LawEngine(grid, rules, SEED.check("seed", seed), machine.thread_count(threads)), history_mb)

    @classmethod
    def register_names(cls, keys: Mapping[str, Any]) -> Iterable[str]:
        return read_law(LAW.check("law", _given(keys.get("law")))).registers

    @property
    def arguments(self) -> dict[str, Any]:
        grid = self.grid
        return {"lattice": grid.lattice, "size": grid.size, "boundary": grid.boundary, "seed": self._engine.seed}

    @property
    def ledger(self) -> Ledger:
        return Ledger(**self.tallies())

    def accounts(self) -> dict[str, Any]:
        return self.tallies()

    @property
    def has_strands(self) -> bool:  # type: ignore[override]
        """Whether its law declares them, at any tick."""
        return any(law and read_law(law).vortices for law in self._every_law())

    def find_strands(self) -> Topology:
        """For `topology`: the law's vortices. There are none at a tick whose law does not declare them."""
        with self.lock:
            declared = read_law(self.settings.law_text).vortices
            quantities = [self.read(name, None) for name in declared.quantities] if declared else None
        return trace_vortices(self.grid, *quantities) if quantities else Topology([])

    @property
    def can_weave(self) -> bool:  # type: ignore[override]
        return bool(read_law(self.settings.law_text).roles["weaving"])

    def woven(self, weave: Weave) -> Edit:
        """For `Weave`."""
        return self._weaver().weave(weave.placement(self.grid), weave.overwrite)

    def with_vortices(self, points: Points, charges: NDArray[np.integer]) -> Edit:
        """For `Vortices`."""
        return self._weaver().place(points, charges)

    def thrown(self, throw: Throw) -> Edit:
        """For `Throw`."""
        return self._weaver().throw(throw)

    def _weaver(self) -> "VortexWeaver":
        from hopfloom.worlds.automaton.vortices import VortexWeaver  # only now, since SciPy is slow to import

        return VortexWeaver(self, cast(Tiles, self._engine.stepper.snapshot()))

    def reconfigured(self, settings: Mapping[str, Any]) -> Edit:
        _given(settings.get("law", self.settings.law))
        return super().reconfigured(settings)


def _given(law: Any) -> Any:
    if law is None:
        raise HopfloomError(f"an automaton needs a law: the path of a .law file, or one of {', '.join(BUILT_IN)}")
    return law
