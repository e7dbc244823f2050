"""The gas as a world."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom import _native
from hopfloom.base import machine
from hopfloom.base.parameters import Choice, Several, Whole
from hopfloom.core.edits import Edit
from hopfloom.core.grid import Grid, Nodes
from hopfloom.core.world import SEED, World
from hopfloom.worlds.gas import planes
from hopfloom.worlds.gas.channels import CHANNELS, channel_towards, sound_speed
from hopfloom.worlds.gas.engine import KERNELS, GasEngine
from hopfloom.worlds.gas.filling import filled, options_of
from hopfloom.worlds.gas.ledger import READINGS, TOTALS, GasLedger, ledger_of
from hopfloom.worlds.gas.settings import GasSettings

SIZE = Several(Whole(4, _native.MAX_SIDE), 3)


class Gas(World[GasEngine]):
    """A lattice gas: whole quanta of mass and light hop among the sites of `fcc12`. It starts as vacuum.

    Args:
        size: `(nx, ny, nz)`.
        boundary: "periodic", "open" or "wall".
        seed: The seed of every random choice.
        kernel: "auto", "dense", "sparse" or "reference". It changes the speed, and never the result.
        threads: By default one for each core. They too never change the result.
        history_mb: The memory that keyframes may take.
        **settings: Any of those below.

    Example:
        gas = hl.Gas(rest_collides=True)
        gas.apply(hl.Pour("ball", radius=10, density=96))
    """

    kind, settings_type = "gas", GasSettings
    style, actions_module = "hopfloom.worlds.gas.drawing.style:STYLE", "hopfloom.worlds.gas.actions"
    fill_options = ("channel", "swirl", "frequency")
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

    @classmethod
    def register_names(cls, keys: Mapping[str, Any]) -> Iterable[str]:
        return planes.PLANES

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
        """The speed of sound in theory, under the present settings, in units of length a tick."""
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

    filled = filled

    def check_fill(self, fill: Any) -> None:
        options_of(self, fill)

    def flight(self, direction: tuple[float, ...], quanta: int) -> tuple[NDArray[np.int32], dict[str, ArrayLike]]:
        """For `Throw`."""
        channel = channel_towards(self.grid.vector("direction", direction))
        moving = quanta * (np.arange(len(CHANNELS)) == channel)[:, None]
        return CHANNELS[channel], {"moving": moving, **dict.fromkeys(("rest", "parked", "delayed", "core"), 0)}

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
        """As for any world, and a register that has channels is summed over them."""
        names = [name for name, register in self.layout.items() if register.before]
        with self.lock:
            sums = self.weighed(np.array([planes.weights(**{name: 1}) for name in names]), nodes)
            arrays = {**super().exported(nodes), **dict(zip(names, sums, strict=True))}
        return {"density": arrays.pop("density"), **arrays}

    def _series(self, readings: NDArray[np.void]) -> dict[str, NDArray[Any]]:
        return {name: readings[name].copy() for name in (*TOTALS, *READINGS[: -len(TOTALS)])}
