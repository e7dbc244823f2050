"""Bodies, wells and sites, and one flip of their law. native/pulse has its inner loops."""

import functools
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom._native import PulseLaw
from hopfloom.worlds.pulse.arithmetic import Arithmetic
from hopfloom.worlds.pulse.epochs import DECAY, EpochState
from hopfloom.worlds.pulse.settings import Purpose
from hopfloom.worlds.pulse.source_rings import SOURCE, Records

Doubles = NDArray[np.float64]

# The same bytes as Body in native/pulse/law.hpp.
BODY = np.dtype([
    ("id", "i8"), ("x", "f8"), ("y", "f8"), ("vx", "f8"), ("vy", "f8"),
    ("mass", "i8"), ("born", "i4"), ("color", "u1", 3), ("well", "?"),
])  # fmt: skip
COLLAPSE_MASS = 48
CLUSTER_MASS, MOST_CLUSTERS = 16, 24
MAX_BODIES, MAX_MASS = 4_000_000, 10**9  # their product is exact in a double


def new_bodies(at: NDArray[np.complexfloating], velocity: ArrayLike, mass: ArrayLike, color: ArrayLike) -> Records:
    """Records of new bodies. Positions and velocities are complex numbers, x + iy."""
    bodies = np.zeros(len(at), BODY)
    bodies["x"], bodies["y"], bodies["vx"], bodies["vy"] = at.real, at.imag, np.real(velocity), np.imag(velocity)
    bodies["mass"], bodies["color"] = mass, color
    return bodies


def new_sites(x: ArrayLike, y: ArrayLike) -> Records:
    sites = np.zeros(np.size(x), SOURCE)
    sites["x"], sites["y"] = x, y
    return sites


def copied(records: Records) -> Records:
    return records.view(np.uint8).copy().view(records.dtype)  # NumPy's own copy goes field by field


def _arrived(things: Records, side: int, tick: int) -> Records:
    things = copied(things)
    things["born"] = tick
    for axis in "xy":
        # Twice, since the remainder of a tiny negative number rounds up to the side.
        things[axis] = things[axis] % side % side
    return things


def momentum(bodies: Records, mass: NDArray[np.int64]) -> Doubles:
    return np.array([(bodies["vx"] * mass).sum(), (bodies["vy"] * mass).sum()])


def cells_of(things: Records, side: int) -> NDArray[np.int64]:
    return (things["y"] + 0.5).astype(np.int64) % side * side + (things["x"] + 0.5).astype(np.int64) % side


def ranked(bodies: Records) -> Records:
    return bodies.take(np.lexsort((bodies["id"], -bodies["mass"])))


@functools.lru_cache(4)
def green(side: int, gravity: float, softening: float, arithmetic: Arithmetic) -> NDArray[np.complex128]:
    """Green's function: it turns the spectrum of a sheet's mass into that of its potential, under the inverse-square
    law. It is real, but a product with a complex array is quicker if both are complex.
    """
    k = 2 * np.pi * arithmetic.hypot(np.fft.rfftfreq(side), np.fft.fftfreq(side)[:, None])
    factors = np.divide(-2 * np.pi * gravity * arithmetic.exp(-k * softening), k, out=np.zeros_like(k), where=k > 0)
    return factors.astype(np.complex128)


# The running totals, and what is there now.
LEDGER = np.dtype([
    ("injected", "i8"), ("present", "i8"), ("radiated", "i8"), ("stars", "i8"), ("caps", "i8", 4),
    *((f"momentum_{name}", "f8", 2) for name in ("injected", "present", "capped", "radiated")),
])  # fmt: skip


@dataclass
class Matter:
    """The bodies, wells and sites, and their ledger. The arrays of bodies and wells are changed in place."""

    bodies: Records = field(default_factory=lambda: np.empty(0, BODY))  # without the wells, in order of id
    wells: Records = field(default_factory=lambda: np.empty(0, BODY))  # in order of rank
    sites: Records = field(default_factory=lambda: np.empty(0, SOURCE))
    ledger: Records = field(default_factory=lambda: np.zeros((), LEDGER))
    next_id: int = 0

    def copy(self) -> Self:
        return type(self)(copied(self.bodies), copied(self.wells), self.sites, self.ledger.copy(), self.next_id)

    def add(self, law: PulseLaw, tick: int, new: Records) -> None:
        new = _arrived(new, law.side, tick)
        new["id"] = self.next_id + np.arange(len(new))
        self.next_id += len(new)
        self.ledger["injected"] += new["mass"].sum()
        self.ledger["momentum_injected"] += momentum(new, new["mass"])
        self.bodies = np.concatenate([self.bodies, new.compress(~new["well"])])
        self.wells = np.concatenate([self.wells, new.compress(new["well"])])
        self.settle(law)

    def add_sites(self, side: int, tick: int, new: Records) -> None:
        self.sites = np.concatenate([self.sites, _arrived(new, side, tick)])

    def empty(self, side: int, cells: NDArray[np.bool_]) -> None:
        """Take what lies in these cells out of the world, and out of what was injected. `settle` must follow."""
        for group in (self.bodies, self.wells):
            lost = group["mass"] * cells[cells_of(group, side)]
            self.ledger["injected"] -= lost.sum()
            self.ledger["momentum_injected"] -= momentum(group, lost)
            group["mass"] -= lost
        self.sites = self.sites.compress(~cells[cells_of(self.sites, side)])

    def sources(self) -> Records:
        return np.concatenate([self.sites, self.wells[["x", "y", "born"]].astype(SOURCE)])

    def clusters(self) -> Records:
        """The heaviest bodies and wells, round which the cells glow."""
        heavy = [group.compress(group["mass"] >= CLUSTER_MASS) for group in (self.wells, self.bodies)]
        return ranked(np.concatenate(heavy))[:MOST_CLUSTERS]

    def flip(self, law: PulseLaw, epoch_state: EpochState) -> None:
        if not len(self.bodies) + len(self.wells):
            return
        for _ in range(epoch_state.settings.substeps):
            mesh = self._move(law, epoch_state)
        heavy = law.merge(self.bodies, mesh, epoch_state.settings.sticking)
        if len(heavy) and epoch_state.tau < 1:  # later wells would be born as fast as the last one swallows them
            self._collapse(law.side, epoch_state.clock.tick, heavy)
        law.swallow(self.bodies, self.wells)
        self.wells = ranked(self.wells.compress(self.wells["mass"] > 0))
        law.inspiral(self.wells)
        if epoch_state.epoch == DECAY:
            self._radiate(epoch_state)
        self.settle(law)

    def settle(self, law: PulseLaw) -> None:
        """Remove the bodies that have no mass left, cap the others' speeds at that of light, and update the ledger."""
        bodies, stars, mass, moving = law.compact(self.bodies)
        wells, _, well_mass, wells_moving = law.compact(self.wells)
        self.bodies, self.wells = self.bodies[:bodies], ranked(self.wells[:wells])
        self.ledger["present"], self.ledger["stars"] = mass + well_mass, stars
        self.ledger["momentum_present"] = np.add(moving, wells_moving)

    def record_caps(self, law: PulseLaw) -> None:
        """Add the kernel's counts of capped speeds to the ledger. Call it once for each kernel, after its work."""
        self.ledger["caps"] += law.caps
        self.ledger["momentum_capped"] += law.capped

    def _move(self, law: PulseLaw, epoch_state: EpochState) -> Doubles:
        from scipy import fft

        settings, step = epoch_state.settings, 1 / epoch_state.settings.substeps
        mesh, mass, mean_velocity = law.deposit(self.bodies, self.wells, step / 2)
        spectrum = fft.rfft2(mass)
        spectrum *= green(law.side, law.gravity, settings.softening, epoch_state.arithmetic)
        # The same bits as `irfft2`, which would first copy the spectrum.
        potential = fft.irfft(fft.ifft(spectrum, axis=0, norm="forward", overwrite_x=True), norm="forward")
        potential *= 1 / potential.size
        turn = epoch_state.arithmetic.scalar_cos_sin(-step * settings.frame_drag * (1 - epoch_state.tau))
        law.kick(self.bodies, self.wells, mesh, potential, step, settings.viscosity, turn, mean_velocity)
        return mesh

    def _collapse(self, side: int, tick: int, heavy: NDArray[np.int32]) -> None:
        """Turn heavy bodies into wells. `heavy` has the indices of all that are heavy enough to collapse on a site."""
        site_cells, candidates = cells_of(self.sites, side), self.bodies.take(heavy)
        on_a_site = np.isin(cells_of(candidates, side), site_cells, kind="table")
        heavy = heavy[candidates["mass"] >= np.where(on_a_site, 1, COLLAPSE_MASS)]
        if not len(heavy):
            return
        heavy = heavy[np.lexsort((heavy, -self.bodies["mass"][heavy]))]
        candidates = self.bodies.take(heavy)
        collapsing = candidates["mass"] >= COLLAPSE_MASS
        # The first body in rank takes the oldest site of its cell.
        _, on_sites, used = np.intersect1d(cells_of(candidates, side), site_cells, return_indices=True)
        collapsing[on_sites] = True
        wells = candidates.compress(collapsing)
        wells["born"], wells["well"] = tick, True
        self.bodies["mass"][heavy[collapsing]] = 0
        self.wells, self.sites = ranked(np.concatenate([self.wells, wells])), np.delete(self.sites, used)

    def _radiate(self, epoch_state: EpochState) -> None:
        flips_left = max(1, epoch_state.settings.decay - epoch_state.age + 1)
        timeless = PulseLaw(epoch_state.origin.side, 0, 1, epoch_state.origin.seed, 0, 1)
        gone = timeless.rand(Purpose.DECAY, self.bodies["id"]) < epoch_state.fade
        for group, lost in (
            (self.wells, -(-self.wells["mass"] // flips_left)),
            (self.bodies, self.bodies["mass"] * gone),
        ):
            self.ledger["radiated"] += lost.sum()
            self.ledger["momentum_radiated"] += momentum(group, lost)
            group["mass"] -= lost
