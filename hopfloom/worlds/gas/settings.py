"""The gas's settings. native/gas/kernel.hpp lists the same names."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Checked, Flag, Whole

RATE, LEVEL, SWITCH = Whole(0, 256), Whole(0, 255), Flag()

# The names that the Planck Node notes, from which this law comes, use for our settings.
SOURCE_NAMES = {
    "nuscat": "spectral_split",
    "lens": "avoid_crowds, or seek_crowds for a negative value",
    "randmode": "clockwork",
    "iecost": "emission_cost",
    "iepush": "kick_cost, or bind_cost for a negative value",
    "linkcap": "light_blocks, or light_opens for a negative value",
    "massbnc": "channel_limit",
    "iget": "arrival_limit",
    "egate": "boil_limit",
    "photdecay": "nucleation",
    "nuup": "blueshift",
    "nushift": "redshift",
    "annih": "annihilation",
    "fusecad": "fusion_cadence",
    "ifric": "friction_density, with friction for the rate",
    "ifricm": "boil, or rest_collides for 0",
    "irefl": "reflect_density",
    "ilat": "latency",
    "emask": "decay",
    "iphot": "radiate, absorption, ablation, friction_heats, fusion and crossed_fusion, a setting for each effect",
    "iqmode": "core_capacity",
}


@dataclass(frozen=True)
class GasSettings(Checked):
    """A rate is in 256ths. A level that starts at 0 is off there, unless its help says otherwise."""

    collisions: Annotated[int, LEVEL, "The most pairs that collide on a site in one tick."] = 8
    rest_collides: Annotated[bool, SWITCH, "Whether resting quanta collide too. Use it for fluids."] = False
    friction: Annotated[int, RATE, "The share of moving mass that stops on reaching a dense site, in 256ths."] = 0
    friction_density: Annotated[int, LEVEL, "The density from which friction acts."] = 8
    friction_heats: Annotated[bool, SWITCH, "Whether friction turns mass into excitation, not parked mass."] = False
    reflect_density: Annotated[int, LEVEL, "The density at which a site reflects arriving mass. 0 is off."] = 0
    boil: Annotated[int, RATE, "The share of parked and resting mass that sets off each tick, in 256ths."] = 0
    radiate: Annotated[int, RATE, "The share of resting mass that turns into light each tick, in 256ths."] = 0
    latency: Annotated[int, LEVEL, "The ticks of traffic before a site boils or radiates."] = 0
    capture: Annotated[int, RATE, "The share of head-on pairs that park, in 256ths."] = 0
    annihilation: Annotated[int, RATE, "The share of opposed parked pairs that turn into light, in 256ths."] = 0
    decay: Annotated[int, RATE, "The share of excitation that leaves as light each tick, in 256ths."] = 32
    absorption: Annotated[int, RATE, "The share of light that a site of 256 solid quanta absorbs, in 256ths."] = 256
    ablation: Annotated[bool, SWITCH, "Whether absorbed light pushes resting mass along its way."] = False
    redshift: Annotated[int, RATE, "The share of light in matter that drops a frequency, in 256ths."] = 0
    fusion: Annotated[int, RATE, "The share of head-on photon pairs that freeze into mass, in 256ths."] = 0
    crossed_fusion: Annotated[int, RATE, "The share of photon pairs at an angle that become mass, in 256ths."] = 0
    fusion_cadence: Annotated[int, LEVEL, "How long a site must have been lit for light to fuse there."] = 0
    dwell: Annotated[int, Whole(1, 4), "The ticks that mass takes over a hop."] = 1
    core_capacity: Annotated[int, LEVEL, "What a core holds before it overflows. 0 turns cores off."] = 0

    scatter: Annotated[int, RATE, "The share of light in matter that turns at random, in 256ths."] = 0
    scatter_inward: Annotated[int, RATE, "The share of light in matter that turns to the densest neighbour."] = 0
    spectral_split: Annotated[
        int, Whole(0, 3), "Scatter sends frequencies up to this to the densest neighbour, others to the thinnest."
    ] = 0
    avoid_crowds: Annotated[int, LEVEL, "Mass headed into this density turns to the thinnest neighbour. 0 is off."] = 0
    seek_crowds: Annotated[int, LEVEL, "Mass headed into this density turns to the densest neighbour. 0 is off."] = 0
    clockwork: Annotated[bool, SWITCH, "Whether a fixed formula replaces the random numbers and the seed."] = False
    emission_cost: Annotated[int, LEVEL, "The excitation that boiling and radiating need and spend."] = 0
    kick_cost: Annotated[int, LEVEL, "The excitation spent to set a resting quantum moving. 0 is off."] = 0
    bind_cost: Annotated[int, LEVEL, "The excitation spent to bring arrivals to rest. 0 is off."] = 0
    light_blocks: Annotated[int, LEVEL, "A site lit for this long refuses mass. 0 is off."] = 0
    light_opens: Annotated[int, LEVEL, "A site lit for this long neither refuses nor slows mass. 0 is off."] = 0
    channel_limit: Annotated[int, LEVEL, "A channel that holds this many quanta refuses more. 0 is off."] = 0
    arrival_limit: Annotated[int, LEVEL, "A site of this density refuses mass, before any friction. 0 is off."] = 0
    boil_limit: Annotated[int, LEVEL, "A site of this density does not boil, but still radiates. 0 is off."] = 0
    nucleation: Annotated[int, LEVEL, "Light beside this density becomes mass, at the rate of decay. 0 is off."] = 0
    blueshift: Annotated[int, LEVEL, "Light gains a frequency from a site with this excitation. 0 is off."] = 0

    groups: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "Flow": ("collisions", "rest_collides", "dwell"),
        "Freezing": ("friction", "friction_density", "friction_heats", "reflect_density", "capture", "core_capacity"),
        "Emission": ("boil", "radiate", "latency", "annihilation", "decay"),
        "Light in matter": ("absorption", "ablation", "redshift", "fusion", "crossed_fusion", "fusion_cadence"),
        "Flags: light": ("scatter", "scatter_inward", "spectral_split", "nucleation", "blueshift"),
        "Flags: crowds": ("avoid_crowds", "seek_crowds", "channel_limit", "arrival_limit", "boil_limit"),
        "Flags: energy and time": (
            *("emission_cost", "kick_cost", "bind_cost"),
            *("light_blocks", "light_opens", "clockwork"),
        ),
    }

    def __post_init__(self) -> None:
        if isinstance(self.scatter, numbers.Real) and -256 <= self.scatter < 0:
            raise HopfloomError(
                f"scatter must be from 0 to 256; for {self.scatter}, set scatter_inward to {-self.scatter}"
            )
        super().__post_init__()

    @classmethod
    def refuse_unknown(cls, keys: Iterable[str], what: str, *others: str) -> None:
        keys = list(keys)
        for key in keys:
            if ours := SOURCE_NAMES.get(str(key).lower()):
                raise HopfloomError(f"unknown {what} {key!r}; here it is {ours}")
        super().refuse_unknown(keys, what, *others)
