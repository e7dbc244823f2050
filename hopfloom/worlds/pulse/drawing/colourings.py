"""The texture of a pulse: what its colours show, under each look, in each epoch. docs/pulse.md has the formulas."""

import numpy as np

from hopfloom.core.grid import Nodes
from hopfloom.render.shapes import Colours
from hopfloom.render.style import Colouring, Legend, Quantity
from hopfloom.worlds.pulse.cells import DARK, FOLD, LIT, NULL, Bytes, Cells, core, wheel_colours
from hopfloom.worlds.pulse.drawing.light import Light, blurred, glowing, hsl, light, mix, screen, smeared, to_bytes
from hopfloom.worlds.pulse.drawing.marks import painted_in
from hopfloom.worlds.pulse.drawing.view import PulseView, rolled
from hopfloom.worlds.pulse.epochs import NOVA, PINPOINT
from hopfloom.worlds.pulse.world import Pulse

GROUND = light((8, 7, 10))
STAR_KELVIN, CLUSTER_KELVIN = 5200, 4500
DENSEST = 32  # the density at the end of its ramp
OF_MATTER, OF_PHASE = ("motion", "density"), ("phase", "phase_grey")


def paint(pulse: Pulse, view: PulseView, nodes: Nodes | None, haze: float = 0) -> Colours:
    """The colours of the cells. With a `haze` of 1, starlight is only a soft backdrop for the stars that are drawn over
    it.
    """
    now = pulse.epoch_state
    if _is_plain_phase(pulse, view):
        picture = _folded(pulse, _cell_colours(pulse, view), 255) * pulse["intensity"]
    else:
        picture = _with_matter(pulse, view, haze) if now.has_matter else _before_matter(pulse, view)
    if view.frame == "fixed":
        picture = np.roll(picture, rolled(pulse, view), axis=1)
        if now.frame_speed > 1:
            picture = smeared(picture, now.frame_speed)
    colours = to_bytes(np.minimum(np.maximum(picture * (1 - now.fade), GROUND * (1 - 0.6 * haze)), 1)).reshape(-1, 3)
    return colours if nodes is None else colours[nodes]


def _is_plain_phase(pulse: Pulse, view: PulseView) -> bool:
    """Before matter, the tint of heat would hide the phase under any look."""
    return view.color in OF_PHASE and (view.look == "glow" or not pulse.epoch_state.has_matter)


def _before_matter(pulse: Pulse, view: PulseView) -> Light:
    burst = pulse.epoch_state.burst
    heat = glowing(pulse["temperature"], view.fit)
    share, gain = _tint_and_gain(pulse)
    picture = _folded(pulse, mix(light(pulse["lineage"]), heat, share), 255)
    picture *= np.minimum(1, pulse["intensity"] * gain)
    if view.look != "glow":
        return picture
    picture = _softened(picture)
    picture = screen(picture, blurred(picture, (0.6, pulse.side / 32)))
    if pulse.epoch == PINPOINT:
        return picture
    spread = (core(pulse.side).radii / (pulse.side * (0.05 + 0.4 * burst))).astype(np.float32)
    return screen(picture, np.minimum(1, 2 * (1 - burst) ** 2 * np.exp(-(spread**2))) * heat)


def _tint_and_gain(pulse: Pulse) -> tuple[float, float]:
    """Before matter: the share of a cell's colour that comes from its heat, and the factor on its brightness."""
    if pulse.epoch == NOVA:
        return 0.6 * (1 - pulse.epoch_state.burst), 1.25 - 0.95 * pulse.epoch_state.burst
    fill = pulse.fill
    return 0.15 + 0.45 * fill, 0.75 + 0.5 * fill


def _shading(pulse: Pulse, view: PulseView) -> tuple[float, float, int]:
    """With matter: the brightness of cells far from a cluster and beside one, and the grey of folds."""
    if view.look == "flat":
        return 0.32, 1.0, 255
    late = pulse.harmonic >= 4
    return 0.08 if late or view.look == "glow" else 0.35, 0.8, 24 if late else 90


def _with_matter(pulse: Pulse, view: PulseView, haze: float) -> Light:
    if view.look == "glow" and view.color in OF_MATTER:
        colours, presence = _matter_colours(pulse, view)
        return colours * presence if view.color == "motion" else colours

    glow = pulse["glow"]
    base, brightest, fold = _shading(pulse, view)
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
    return _phases_of(pulse["state"], pulse["exposure"])


def _phases_of(state: Bytes, exposure: Bytes) -> Light:
    steady = np.zeros(4, np.float32)
    steady[[DARK, LIT, FOLD]] = 0.5, 1, 1
    return steady.take(state) + np.float32(1 / 255) * (exposure * (state == NULL))


def _cell_colours(pulse: Pulse, view: PulseView) -> Light:
    return _phase_colours(phases(pulse), view) if view.color in OF_PHASE else light(pulse["lineage"])


def _phase_colours(phase: Light, view: PulseView) -> Light:
    return hsl(phase / 2, 1, 0.5) if view.color == "phase" else hsl(phase, 0, phase)


def _matter_colours(pulse: Pulse, view: PulseView) -> tuple[Light, Light]:
    """The colours of motion or density, and how far matter is there to show them."""
    mass = pulse["density"]
    density = blurred(mass, (1, 1))
    crowding = np.minimum(1, np.log1p(density) / np.float32(np.log1p(DENSEST)))
    presence = np.minimum(1, 2 * np.sqrt(crowding))
    if view.color == "density":
        return _density_colours(crowding), presence
    x, y = blurred(np.moveaxis(pulse["velocity"], -1, 0) * mass, (1, 1))
    speed = np.sqrt(x * x + y * y) / np.maximum(density, 1e-3) / pulse.light_speed
    return hsl(np.arctan2(y, x) / np.float32(2 * np.pi), 0.9, 0.12 + 0.5 * np.minimum(1, speed) ** view.gamma), presence


def _density_colours(crowding: Light) -> Light:
    return hsl(0.66 - 0.55 * crowding, 0.9, 0.06 + 0.54 * crowding)


def _starlight(pulse: Pulse, fit: str, haze: float) -> Light:
    blurs = (0.75 * (1 - haze), 0.5), (0.8 * haze, 0.7), (0.25 - 0.17 * haze, 3)
    shine = blurred(pulse["starlight"], *blurs)
    strongest = shine.max(axis=0) + np.float32(1e-9)
    level = np.clip(np.log1p(strongest / 0.8) / np.float32(np.log(101)), 0, 1)
    # The brighter the light, the more of its colour is that of a star. Each factor is worked out on one plane.
    gain, paleness = 1.4 * level, level**2 * np.sqrt(level)
    shine *= gain * (1 - paleness) / strongest
    shine += gain * paleness * glowing(STAR_KELVIN, fit)
    return np.clip(shine, 0, 1, out=shine)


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


def _phase_legend(pulse: Pulse, view: PulseView) -> Legend:
    """Each state at the intensity that it is drawn with, and null cells at rising exposure."""
    exposure = np.arange(0, 256, 17, dtype=np.uint8)
    state = np.repeat(np.array([NULL, DARK, LIT, FOLD], np.uint8), len(exposure))
    samples = Cells.empty(0)._replace(state=state, exposure=np.tile(exposure, 4))
    shown = _phase_colours(_phases_of(state, samples.exposure), view) * samples.intensity()
    colours = to_bytes(np.maximum(shown, GROUND))[0]
    plain = _is_plain_phase(pulse, view)
    colours[state == FOLD] = 255 if plain else _shading(pulse, view)[2]
    return Legend("Phase" if plain else "Phase, dimmer away from clusters", colours, ["null", "dark", "lit", "fold"])


def _lineage_legend(pulse: Pulse, view: PulseView) -> Legend:
    origin = pulse.epoch_state.origin
    if origin.wheel and origin.start == "pinpoint":
        title, labels = "Lineage, by first angle", ["0°", "120°", "240°", "360°"]
        colours = wheel_colours(np.linspace(0, 2 * np.pi, 61))
    else:
        title, labels, colours = "Lineage: the colours in use", ["", ""], _commonest_colours(pulse).repeat(12, axis=0)
    if pulse.epoch_state.has_matter:
        return Legend(title, colours, labels)
    kelvin = float(pulse.readout()["temperature (K)"])
    share, gain = _tint_and_gain(pulse)
    tinted = mix(light(colours), glowing(kelvin, view.fit), share) * min(1, gain)
    title = title if view.color == "lineage" else "No matter yet, so lineage"
    return Legend(f"{title}, at {round(kelvin, -2):,.0f} K", to_bytes(tinted)[0], labels)


def _commonest_colours(pulse: Pulse) -> Colours:
    """Up to six colours, from a sample of the bodies and the cells."""
    groups = pulse.bodies["color"], pulse["lineage"].reshape(-1, 3)
    sample = np.vstack([group[:: len(group) // 2000 | 1] for group in groups])
    colours, counts = np.unique(sample[sample.any(axis=1)], axis=0, return_counts=True)
    return colours[np.sort(np.argsort(-counts)[:6])] if len(colours) else to_bytes(GROUND)[0]


def _legend(pulse: Pulse, view: PulseView) -> Legend:
    if view.color in OF_PHASE:
        return _phase_legend(pulse, view)
    if view.color == "lineage" or not pulse.epoch_state.has_matter:
        return _lineage_legend(pulse, view)
    ramp = np.linspace(0, 1, 61, dtype=np.float32)
    if view.color == "motion":
        title = "Direction of motion; lighter is nearer the speed of light"
        return Legend(title, to_bytes(hsl(ramp, 0.9, 0.4))[0], ["+x", "+y", "−x", "−y", "+x"])
    labels = [f"{np.expm1(share * np.log1p(DENSEST)):.2g}" for share in ramp[::20]]
    return Legend("Density, in mass a cell", to_bytes(_density_colours(ramp))[0], labels)


def _colouring(color: str) -> Colouring:
    """Its legend is its own even when it is the view's `beside`, and not the view's `color`."""
    density = Quantity("Density, in mass a cell", lambda pulse, _, nodes: pulse.read("density", nodes))
    return Colouring(
        paint,
        lambda pulse, view: _legend(pulse, view.replace({"color": color})),
        density if color == "density" else None,
    )


COLOURINGS = {color: _colouring(color) for color in ("lineage", *OF_PHASE, *OF_MATTER)}
