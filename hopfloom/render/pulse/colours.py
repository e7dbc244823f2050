"""The texture of a pulse: what its colours show, under each look, in each epoch. docs/pulse.md has the formulas."""

import numpy as np

from hopfloom.render.pulse.light import Light, blurred, glowing, hsl, light, mix, screen, smeared, to_bytes
from hopfloom.render.pulse.marks import painted_in
from hopfloom.render.pulse.view import PulseView, rolled
from hopfloom.render.style import Colouring, Colours, Legend
from hopfloom.worlds.grid import Nodes
from hopfloom.worlds.pulse.cells import DARK, FOLD, LIT, NULL, core, wheel_colours
from hopfloom.worlds.pulse.moment import COLDEST, HOTTEST, NOVA, PINPOINT
from hopfloom.worlds.pulse.world import Pulse

GROUND = light((8, 7, 10))
STAR_KELVIN, CLUSTER_KELVIN = 5200, 4500
DENSEST = 32  # the density at the end of its ramp
OF_MATTER, OF_PHASE = ("motion", "density"), ("phase", "phase_grey")


def paint(pulse: Pulse, view: PulseView, nodes: Nodes | None, haze: float = 0) -> Colours:
    """With a `haze` of 1, starlight is only a soft backdrop, since the stars themselves are drawn over it."""
    now = pulse.moment
    if view.look == "glow" and view.color in OF_PHASE:
        picture = _folded(pulse, _cell_colours(pulse, view), 255) * pulse["intensity"]
    else:
        picture = _with_matter(pulse, view, haze) if now.has_matter else _before_matter(pulse, view)
    if view.frame == "fixed":
        picture = np.roll(picture, rolled(pulse, view), axis=1)
        if now.frame_speed > 1:
            picture = smeared(picture, now.frame_speed)
    colours = to_bytes(np.minimum(np.maximum(picture * (1 - now.fade), GROUND * (1 - 0.6 * haze)), 1)).reshape(-1, 3)
    return colours if nodes is None else colours[nodes]


def _before_matter(pulse: Pulse, view: PulseView) -> Light:
    burst, fill = pulse.moment.burst, pulse.fill
    heat = glowing(pulse["temperature"], view.fit)
    share, gain = (0.15 + 0.45 * fill, 0.75 + 0.5 * fill)
    if pulse.epoch == NOVA:
        share, gain = 0.6 * (1 - burst), 1.25 - 0.95 * burst
    picture = _folded(pulse, mix(_cell_colours(pulse, view), heat, share), 255)
    picture *= np.minimum(1, pulse["intensity"] * gain)
    if view.look != "glow":
        return picture
    picture = _softened(picture)
    picture = screen(picture, blurred(picture, (0.6, pulse.side / 32)))
    if pulse.epoch == PINPOINT:
        return picture
    spread = (core(pulse.side).radii / (pulse.side * (0.05 + 0.4 * burst))).astype(np.float32)
    return screen(picture, np.minimum(1, 2 * (1 - burst) ** 2 * np.exp(-(spread**2))) * heat)


def _with_matter(pulse: Pulse, view: PulseView, haze: float) -> Light:
    if view.look == "glow" and view.color in OF_MATTER:
        colours, presence = _matter_colours(pulse, view)
        return colours * presence if view.color == "motion" else colours

    late, glow = pulse.harmonic >= 4, pulse["glow"]
    if view.look == "flat":
        base, brightest, fold = 0.32, 1.0, 255
    else:
        base, brightest, fold = 0.08 if late or view.look == "glow" else 0.35, 0.8, 24 if late else 90
    brightness = pulse["intensity"] * (base + (brightest - base) * glow)
    if view.color in OF_MATTER:
        colours, presence = _matter_colours(pulse, view)
        return colours * np.maximum(brightness, presence)  # or matter would not show over null cells
    picture = _folded(pulse, _cell_colours(pulse, view) * brightness, fold)
    if view.look == "flat":
        return painted_in(pulse, picture)
    if view.look == "skin":
        return picture
    picture = screen(_softened(picture, haze), _starlight(pulse, view.fit, haze))
    return screen(picture, glow * np.sqrt(glow) * glowing(CLUSTER_KELVIN, view.fit)) * _outside_horizons(pulse)


def _folded(pulse: Pulse, picture: Light, grey: int) -> Light:
    picture.reshape(3, -1)[:, np.flatnonzero(pulse["state"] == FOLD)] = grey / 255
    return picture


def _softened(picture: Light, haze: float = 0) -> Light:
    return blurred(picture, (0.4 * (1 - haze), 0), (0.6 * (1 - haze), 0.8), (0.25 * haze, 2))


def phases(pulse: Pulse) -> Light:
    steady = np.zeros(4, np.float32)
    steady[[DARK, LIT, FOLD]] = 0.5, 1, 1
    state = pulse["state"]
    return steady.take(state) + np.float32(1 / 255) * (pulse["exposure"] * (state == NULL))


def _cell_colours(pulse: Pulse, view: PulseView) -> Light:
    return _phase_colours(phases(pulse), view) if view.color in OF_PHASE else light(pulse["lineage"])


def _phase_colours(phase: Light, view: PulseView) -> Light:
    return hsl(phase / 2, 1, 0.5) if view.color == "phase" else hsl(phase, 0, phase)


def _matter_colours(pulse: Pulse, view: PulseView) -> tuple[Light, Light]:
    """The colours of motion or density, and how far matter is there to show them."""
    mass = pulse["density"]
    density = np.maximum(blurred(mass, (1, 1)), 0)
    crowding = np.minimum(1, np.log1p(density) / np.float32(np.log1p(DENSEST)))
    presence = np.minimum(1, 2 * np.sqrt(crowding))
    if view.color == "density":
        return _density_colours(crowding), presence
    x, y = blurred(np.moveaxis(pulse["velocity"], -1, 0) * mass, (1, 1))
    # Below this, a density is only the rounding of the blur.
    speed = np.sqrt(x * x + y * y) / np.maximum(density, 1e-3) / pulse.light_speed
    return hsl(np.arctan2(y, x) / np.float32(2 * np.pi), 0.9, 0.12 + 0.5 * np.minimum(1, speed) ** view.gamma), presence


def _density_colours(crowding: Light) -> Light:
    return hsl(0.66 - 0.55 * crowding, 0.9, 0.06 + 0.54 * crowding)


def _starlight(pulse: Pulse, fit: str, haze: float) -> Light:
    blurs = (0.75 * (1 - haze), 0.5), (0.8 * haze, 0.7), (0.25 - 0.17 * haze, 3)
    shine = np.maximum(blurred(pulse["starlight"], *blurs), 1e-6)
    strongest = shine.max(axis=0)
    level = np.minimum(1, np.log1p(strongest / 0.8) / np.float32(np.log(101)))
    colour = mix(shine / strongest, glowing(STAR_KELVIN, fit), level**2 * np.sqrt(level))
    return np.minimum(1, 1.4 * level * colour)


def _outside_horizons(pulse: Pulse) -> Light:
    """0 inside a horizon, rising to 1 over the next cell so that its edge is round at any zoom."""
    side = pulse.side
    outside = np.ones((side, side), np.float32)
    for x, y, horizon in pulse.wells[["x", "y", "horizon"]].tolist():
        across, up = (pulse.shortest(np.arange(side) - middle) for middle in (x, y))
        columns, rows = (np.flatnonzero(abs(offsets) < horizon + 1) for offsets in (across, up))
        beyond = np.sqrt(across[columns] ** 2 + up[rows, None] ** 2) - horizon
        outside[np.ix_(rows, columns)] *= np.clip(beyond / max(1e-9, min(1, horizon)), 0, 1)
    return outside


def _legend(pulse: Pulse, view: PulseView) -> Legend:
    ramp = np.linspace(0, 1, 61, dtype=np.float32)
    if view.color in OF_PHASE:
        return Legend("Phase", to_bytes(_phase_colours(ramp, view))[0], ["null", "dark", "lit"])
    if not pulse.moment.has_matter:
        kelvin = COLDEST + (HOTTEST - COLDEST) * ramp
        labels = [f"{degrees:,.0f} K" for degrees in kelvin[::30]]
        return Legend("Lineage, tinted by heat", to_bytes(glowing(kelvin, view.fit))[0], labels)
    if view.color == "lineage":
        title = "Lineage, by angle in the first disc"
        return Legend(title, wheel_colours(2 * np.pi * ramp), ["0°", "120°", "240°", "360°"])
    if view.color == "motion":
        title = "Direction of motion; lighter is nearer the speed of light"
        return Legend(title, to_bytes(hsl(ramp, 0.9, 0.4))[0], ["+x", "+y", "−x", "−y", "+x"])
    labels = [f"{np.expm1(share * np.log1p(DENSEST)):.2g}" for share in ramp[::20]]
    return Legend("Density, in mass a cell", to_bytes(_density_colours(ramp))[0], labels)


COLOURINGS = dict.fromkeys(("lineage", *OF_PHASE, *OF_MATTER), Colouring(paint, _legend))
