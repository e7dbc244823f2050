"""The gas as a world."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom import _native
from hopfloom.parameters import Choice, Several, Whole
from hopfloom.worlds import machine
from hopfloom.worlds.edits import Edit
from hopfloom.worlds.gas import planes
from hopfloom.worlds.gas.channels import CHANNELS, sound_speed
from hopfloom.worlds.gas.engine import KERNELS, GasEngine
from hopfloom.worlds.gas.ledger import READINGS, TOTALS, GasLedger, ledger_of
from hopfloom.worlds.gas.settings import GasSettings
from hopfloom.worlds.grid import Grid, Nodes
from hopfloom.worlds.world import World

SIZE, SEED = Several(Whole(4, _native.MAX_SIDE), 3), Whole(0, 2**32 - 1)


class Gas(World[GasEngine]):
    """Whole quanta of mass and light that hop among the sites of `fcc12`. It starts as vacuum.

    `size` is `(nx, ny, nz)`, and `boundary` is "periodic", "open" or "wall". `settings` are those of `GasSettings`.
    `kernel` ("auto", "dense", "sparse" or "reference") and `threads` change the speed and never the result.
    """

    kind, settings_type = "gas", GasSettings
    readout_hidden_at_zero = ("delayed", "core")
    channels: ClassVar[NDArray[np.int32]] = CHANNELS  # shape (18, 3): the hop of each

    def __init__(
        self,
        size: Sequence[int] = (48, 48, 48),
        boundary: str | None = "periodic",
        seed: int = 0,
        kernel: str = "auto",
        *,
        threads: int | None = None,
        history_mb: float = 256,
        **settings: Any,
    ) -> None:
        GasSettings.refuse_unknown(settings, "setting", "size", "boundary", "seed", "kernel", "threads", "history_mb")
        engine = GasEngine(
            Grid("fcc12", SIZE.check("the size of a gas", size), "periodic" if boundary is None else boundary),
            GasSettings(**settings),
            SEED.check("seed", seed),
            Choice(*KERNELS).check("kernel", kernel),
            machine.thread_count(threads),
            machine.instruction_set(),
        )
        super().__init__(engine, history_mb)

    @property
    def arguments(self) -> dict[str, Any]:
        return {"size": self.grid.size, "boundary": self.grid.boundary, "seed": self.seed}

    @property
    def seed(self) -> int:
        return self._engine.seed

    @property
    def kernel(self) -> str:
        return self._engine.kernel

    @property
    def settings(self) -> GasSettings:
        return self._engine.settings

    @property
    def ledger(self) -> GasLedger:
        with self.lock:
            return ledger_of(self._engine.reading())

    @property
    def sound_speed(self) -> float:
        """In theory, under the present settings, in units of length a tick."""
        return sound_speed(self.settings.rest_collides) / self.settings.dwell

    def readout(self) -> dict[str, str | float]:
        """The totals over the box, of those registers that hold anything."""
        with self.lock:
            reading = np.frombuffer(self._engine.reading(), self._engine.reading_type)[0]
        return {name: int(reading[name]) for name in TOTALS if reading[name] or name not in self.readout_hidden_at_zero}

    def weighed(self, weights: NDArray[np.int8], nodes: Nodes | None = None) -> NDArray[np.int32]:
        """Shape (k, n): for each row of `weights`, as `planes.weights` makes them, that sum of the registers."""
        with self.lock:
            return self._engine.native.combine(np.atleast_2d(weights), nodes)

    def sample(self, weights: NDArray[np.int8], most: int) -> NDArray[np.int32]:
        """For pictures: about `most` of the packets on the planes that have a weight, the fuller ones more often.

        Each row has a node, a plane, and 24 random bits. A packet keeps those, and its place here, along a flight.
        """
        with self.lock:
            return self._engine.native.sample(weights, self.tick, most)

    def read_planes(self, numbers: NDArray[np.int16], nodes: Nodes | None) -> NDArray[np.uint8]:
        """For actions: some of `planes.PLANES`, in the shape of `numbers` and then of the nodes."""
        with self.lock:
            return self._engine.read_planes(numbers, nodes)

    def patch_planes(self, nodes: Nodes, numbers: ArrayLike, values: ArrayLike) -> Edit:
        """For actions: an edit that overwrites some of `planes.PLANES`. `values` broadcasts to (planes, nodes)."""
        chosen = np.ravel(numbers).astype(np.int16)
        rows = self.checked("moving", values, (len(chosen), len(nodes)))
        return Edit.of({"nodes": nodes, "planes": chosen, "values": rows})

    def exported(self, nodes: Nodes | None) -> dict[str, NDArray[Any]]:
        """A register with channels is summed over them."""
        names = [name for name, register in self.layout.items() if register.before]
        with self.lock:
            sums = self.weighed(np.array([planes.weights(**{name: 1}) for name in names]), nodes)
            arrays = {**super().exported(nodes), **dict(zip(names, sums, strict=True))}
        return {"density": arrays.pop("density"), **arrays}

    def _series(self, readings: NDArray[np.void]) -> dict[str, NDArray[Any]]:
        return {name: readings[name].copy() for name in (*TOTALS, *READINGS[: -len(TOTALS)])}
