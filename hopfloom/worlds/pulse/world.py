"""The pulse as users see it."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import PulseLaw
from hopfloom.worlds import machine
from hopfloom.worlds.pulse.engine import COUNTS, READING, PulseEngine
from hopfloom.worlds.pulse.matter import BODY, copied
from hopfloom.worlds.pulse.moment import COLDEST, HOTTEST, PINPOINT, Moment
from hopfloom.worlds.pulse.rings import Records, RingRules
from hopfloom.worlds.pulse.settings import Origin, PulseSettings
from hopfloom.worlds.world import World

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
    """How often light has bound each speed: a body's, the cells' fall into a well, an orbit, and a well's push."""

    speed: int
    fall: int
    orbit: int
    push: int


class Pulse(World[PulseEngine]):
    """A toy universe on a torus: a core of cells fills, bursts, condenses into galaxies and ends in a well.

    The field is `4·2**level` cells a side. With `start="empty"` it is a sandbox for matter, which never ages.
    `settings` are those of `PulseSettings`. `threads` changes the speed and never the result.
    """

    kind, settings_type = "pulse", PulseSettings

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
    def loops(self) -> PulseLaw:
        """For actions: this tick's constants and random numbers."""
        return self._engine.loops()

    @property
    def ring_rules(self) -> RingRules:
        return self._engine.rings

    def shortest(self, offsets: NDArray[np.float64]) -> NDArray[np.float64]:
        """Offsets along an axis, each taken the short way round the torus."""
        return (offsets + self.side / 2) % self.side - self.side / 2

    # Time and light

    @property
    def moment(self) -> Moment:
        """All that follows from the time alone, such as `tau`, `fade` and `frame_speed`."""
        return self._engine.moment

    @property
    def epoch(self) -> str:
        """One of "pinpoint", "nova", "physical" and "decay"."""
        return self.moment.epoch

    @property
    def done(self) -> bool:
        """Whether everything has faded."""
        return self.moment.fade == 1

    @property
    def fill(self) -> float:
        """How near the core is to its nova, from 0 to 1."""
        return self._reading()["fill"].item()

    @property
    def light_speed(self) -> float:
        """In cells a flip."""
        return self.moment.light_speed

    @property
    def scale(self) -> float:
        return self.moment.scale

    @property
    def harmonic(self) -> int:
        return self.moment.harmonic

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
            wells["horizon"] = self.loops.horizon(wells["mass"])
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
            law, wells, sites = self.loops, self._engine.matter.wells, self._engine.matter.sites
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

    # Books

    @property
    def ledger(self) -> Ledger:
        with self.lock:
            books = self._engine.matter.books
            momentum = Momentum(*(tuple(books[f"momentum_{name}"].tolist()) for name in Momentum.__annotations__))
            return Ledger(books["injected"].item(), books["present"].item(), books["radiated"].item(), momentum)

    @property
    def caps(self) -> Caps:
        with self.lock:
            return Caps(*self._engine.matter.books["caps"].tolist())

    def readout(self) -> dict[str, str | float]:
        with self.lock:
            now, reading = self.moment, self._reading()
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
