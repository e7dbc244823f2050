"""The pulse as users see it."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import PulseLaw
from hopfloom.base import machine
from hopfloom.core.edits import Edit
from hopfloom.core.grid import Nodes
from hopfloom.core.world import World
from hopfloom.worlds.pulse.edits import PulseEdit
from hopfloom.worlds.pulse.engine import COUNTS, READING, PulseEngine
from hopfloom.worlds.pulse.epochs import COLDEST, HOTTEST, PINPOINT, EpochState
from hopfloom.worlds.pulse.matter import BODY, copied
from hopfloom.worlds.pulse.settings import Origin, PulseSettings
from hopfloom.worlds.pulse.source_rings import Records, RingRules

WELL = np.dtype([*BODY.descr, ("horizon", "f8")])
STRING = np.dtype([("x", "f8"), ("y", "f8"), ("dx", "f8"), ("dy", "f8"), ("well", "i8")])
Pair = tuple[float, float]


@dataclass(frozen=True)
class Momentum:
    """Along x and y, `injected = present + capped + radiated` to rounding."""

    injected: Pair
    present: Pair
    capped: Pair
    radiated: Pair


@dataclass(frozen=True)
class Ledger:
    """In mass, `injected = present + radiated` exactly."""

    injected: int
    present: int
    radiated: int
    momentum: Momentum


class Caps(NamedTuple):
    """How often the speed of light has capped a speed: a body's, the cells' fall into a well, an orbit, or a well's
    push.
    """

    speed: int
    fall: int
    orbit: int
    push: int


class Pulse(World[PulseEngine]):
    """A toy universe on a torus: a core of cells fills, bursts, condenses into galaxies and ends in a well.

    Args:
        level: From 4 to 7. The field is `4·2**level` cells a side.
        seed: The seed of every random choice.
        start: "pinpoint" for a whole life, or "empty" for a sandbox that never ages.
        wheel: Whether the first cells are painted as a colour wheel.
        threads: By default one for each core. They change the speed, and never the result.
        history_mb: The memory that keyframes may take.
        **settings: Any of those below.

    Example:
        pulse = hl.Pulse(level=5, seed=3)
        pulse.step(400)
    """

    kind, settings_type = "pulse", PulseSettings
    style, actions_module = "hopfloom.worlds.pulse.drawing.style:STYLE", "hopfloom.worlds.pulse.actions"
    default_lattice, main_array = "oct8", "heat"

    def __init__(
        self,
        level: int = 6,
        seed: int = 0,
        *,
        start: str = "pinpoint",
        wheel: bool = True,
        threads: int | None = None,
        history_mb: float = 256,
        **settings: Any,
    ) -> None:
        origin = Origin(level, seed, start, wheel)
        PulseSettings.refuse_unknown(settings, "setting", *vars(origin), "threads", "history_mb")
        rules = PulseSettings(**settings)
        super().__init__(PulseEngine(origin, rules, machine.thread_count(threads)), history_mb)

    @property
    def arguments(self) -> dict[str, Any]:
        return asdict(self._engine.origin)

    @property
    def level(self) -> int:
        return self._engine.origin.level

    @property
    def seed(self) -> int:
        return self._engine.origin.seed

    @property
    def side(self) -> int:
        return self._engine.origin.side

    @property
    def settings(self) -> PulseSettings:
        return self._engine.settings

    @property
    def kernel(self) -> PulseLaw:
        """For actions: this tick's constants and random numbers."""
        return self._engine.kernel()

    @property
    def ring_rules(self) -> RingRules:
        return self._engine.rings

    def cleared(self, nodes: Nodes | None) -> Edit:
        return PulseEdit.of(super().cleared(nodes))._replace(empties=True).stored()

    def shortest(self, offsets: NDArray[np.float64]) -> NDArray[np.float64]:
        """Offsets along an axis, each taken the short way round the torus."""
        return (offsets + self.side / 2) % self.side - self.side / 2

    # Time and light

    @property
    def epoch_state(self) -> EpochState:
        """All that follows from the time alone, such as `tau`, `fade` and `frame_speed`."""
        return self._engine.epoch_state

    @property
    def epoch(self) -> str:
        """One of "pinpoint", "nova", "physical" and "decay"."""
        return self.epoch_state.epoch

    @property
    def done(self) -> bool:
        """Whether everything has faded."""
        return self.epoch_state.fade == 1

    @property
    def fill(self) -> float:
        """How near the core is to its nova, from 0 to 1."""
        return self._reading()["fill"].item()

    @property
    def light_speed(self) -> float:
        """The speed of light, in cells a flip."""
        return self.epoch_state.light_speed

    @property
    def scale(self) -> float:
        return self.epoch_state.scale

    @property
    def harmonic(self) -> int:
        return self.epoch_state.harmonic

    # Things

    @property
    def bodies(self) -> Records:
        """Dust and stars, without the wells, by id: records of `id`, `x`, `y`, `vx`, `vy`, `mass`, `born`, `color`."""
        with self.lock:
            return _read_only(copied(self._engine.matter.bodies))

    @property
    def wells(self) -> Records:
        """The heaviest first, as `bodies` with a `horizon`. `born` is the tick at which each became a well."""
        with self.lock:
            wells = np.empty(len(self._engine.matter.wells), WELL)
            wells[list(BODY.names or ())] = self._engine.matter.wells
            wells["horizon"] = self.kernel.horizon(wells["mass"])
            return _read_only(wells)

    @property
    def sites(self) -> Records:
        """Records of `x`, `y` and `born`."""
        return _read_only(self._engine.matter.sites.copy())

    @property
    def crystals(self) -> Records:
        """Records of `x`, `y` and `depth`, in order of y and then x."""
        with self.lock:
            return _read_only(self.ring_rules.crystals(self._engine.seen, self.tick))

    @property
    def strings(self) -> Records:
        """From each well to its partner, then from each site to its nearest well.

        Records of the start, `x` and `y`; the shortest way to the end, `dx` and `dy`; and the id of the `well` there.
        """
        with self.lock:
            law, wells, sites = self.kernel, self._engine.matter.wells, self._engine.matter.sites
            starts = [(x, y, wells[:rank], True) for rank, (x, y) in enumerate(wells[["x", "y"]].tolist())]
            starts += [(x, y, wells, False) for x, y, _ in sites.tolist()]
            tied = [(x, y, 0, 0, law.nearest(x, y, among, by_pull)) for x, y, among, by_pull in starts if len(among)]
            strings = np.array(tied, STRING)
            ends = wells.take(strings["well"])
        for axis in "xy":
            strings[f"d{axis}"] = self.shortest(ends[axis] - strings[axis])
        strings["well"] = ends["id"]
        return _read_only(strings)

    def things(self) -> dict[str, Records]:
        with self.lock:
            return {"bodies": self.bodies, "wells": self.wells, "sites": self.sites, "crystals": self.crystals}

    # The ledger

    @property
    def ledger(self) -> Ledger:
        with self.lock:
            ledger = self._engine.matter.ledger
            momentum = Momentum(*(tuple(ledger[f"momentum_{name}"].tolist()) for name in Momentum.__annotations__))
            return Ledger(ledger["injected"].item(), ledger["present"].item(), ledger["radiated"].item(), momentum)

    @property
    def caps(self) -> Caps:
        with self.lock:
            return Caps(*self._engine.matter.ledger["caps"].tolist())

    def readout(self) -> dict[str, str | float]:
        with self.lock:
            now, reading = self.epoch_state, self._reading()
        fill = reading["fill"].item()
        return {
            "epoch": now.epoch,
            "flip": now.clock.tick,
            "fill": fill,
            "temperature (K)": COLDEST + (HOTTEST - COLDEST) * fill if now.epoch == PINPOINT else now.afterglow,
            "light (cells a flip)": now.light_speed,
            "scale": now.scale,
            "harmonic": now.harmonic,
            "cell (pulse lengths)": now.scale / self.side,
            **{name: reading[name].item() for name in ("bodies", "stars", "wells", "sites", "crystals")},
            "deepest meeting": reading["deepest"].item(),
        }

    def _reading(self) -> np.void:
        with self.lock:
            return np.frombuffer(self._engine.reading(), READING)[0]

    def _series(self, readings: Records) -> dict[str, NDArray[Any]]:
        plain = ("injected", "present", "radiated", *COUNTS, "stars", "fill", "light_speed")
        series = {name: readings[name].copy() for name in plain}
        for name in Momentum.__annotations__:
            series |= {
                f"momentum.{name}.{axis}": readings[f"momentum_{name}"][:, k].copy() for k, axis in enumerate("xy")
            }
        return series | {f"caps.{name}": readings["caps"][:, k].copy() for k, name in enumerate(Caps._fields)}


def _read_only(records: Records) -> Records:
    records.flags.writeable = False
    return records
