"""Ways to colour the sites of a gas, each with its legend. Brightness is amount, so that vacuum is black."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.core.grid import Nodes
from hopfloom.render.palettes import STEPS, glow_table, gradient, looked_up
from hopfloom.render.quantities import paint
from hopfloom.render.shapes import Colours
from hopfloom.render.style import Colouring, Legend, Quantity
from hopfloom.worlds.gas import planes
from hopfloom.worlds.gas.drawing.amounts import Amounts, amounts, solid_weights
from hopfloom.worlds.gas.drawing.view import GasView
from hopfloom.worlds.gas.world import Gas

FULL = 64  # the quanta on a site at which colours are brightest, at an exposure of 1
TOUCHING = 40  # the solid quanta at which a site is opaque, and neighbouring balls meet
UNLIT = 30  # the grey of a ball that holds none of what is shown
SPECTRUM = np.array([(255, 112, 46), (150, 235, 80), (60, 200, 255), (190, 110, 255)], np.uint8)  # by frequency
SOLID = ((56, 76, 150), (96, 150, 235), (150, 215, 255), (225, 245, 255))
GAS = ((0, 0, 0), (22, 48, 140), (40, 120, 225), (110, 205, 255), (240, 250, 255))
MASS = ((0, 0, 0), (52, 26, 122), (176, 48, 136), (252, 136, 72), (255, 244, 196))
PRESSURE = ((190, 240, 255), (60, 170, 255), (24, 66, 170), (0, 0, 0), (190, 70, 24), (255, 176, 60), (255, 248, 215))

EXCITATION = planes.weights(excitation=1)
BY_FREQUENCY = np.array([planes.weights(photons=row) for row in np.diag(planes.ENERGIES)])


def level(amount: Amounts, view: GasView) -> Amounts:
    """Brightness from 0 to 1. It goes as the square root of the amount, so that a few quanta show beside many."""
    return np.sqrt(amount * np.float32(view.exposure / FULL))


def _amount_labels(view: GasView) -> list[str]:
    return [f"{FULL / view.exposure * share**2:.3g}" for share in (0, 0.25, 0.5, 0.75, 1)]


def _kelvin(excitation: NDArray[np.float64]) -> NDArray[np.float64]:
    return 1100 + 70 * excitation + excitation**2


@functools.cache
def _glow_table() -> Colours:
    levels = np.linspace(0, 1, STEPS + 1)
    return glow_table(_kelvin(FULL * levels**2), -np.expm1(-9 * levels**2.4))


def glow(excitation: Amounts, view: GasView) -> Colours:
    return looked_up(_glow_table(), level(excitation, view))


def _spectrum(energies: Amounts, view: GasView) -> Colours:
    """The colour of mixed light, with each frequency weighted by its energy."""
    total = energies.sum(axis=0)
    scale = np.minimum(level(total, view), 1) / np.maximum(total, np.float32(1e-6))
    channels = np.einsum("fc,fn->cn", SPECTRUM.astype(np.float32), energies * scale)  # long rows are much faster
    return np.stack(list(channels.astype(np.uint8)), axis=1)


def _screened(first: Colours, second: Colours) -> Colours:
    return ~(np.multiply(~first, ~second, dtype=np.uint16) // 255).astype(np.uint8)


def _ice(solid: Amounts, heat: Colours) -> Colours:
    """The colour of solid matter, which darkens as its own glow takes over."""
    cold = looked_up(gradient(SOLID), np.sqrt(solid / 255))
    return (cold * (1 - heat[:, :1] / np.float32(262)) ** 2).astype(np.uint8)


def _matter(gas: Gas, view: GasView, nodes: Nodes | None, with_solids: bool = True) -> Colours:
    solid = solid_weights(gas)
    sums = amounts(gas, view, np.vstack([planes.MASS - solid, solid, EXCITATION, BY_FREQUENCY]), nodes)
    heat = glow(sums[2], view)
    colours = _screened(looked_up(gradient(GAS), level(sums[0], view)), _spectrum(sums[3:], view))
    if with_solids:
        cover = np.sqrt(np.minimum(sums[1] / TOUCHING, 1))[:, None]
        colours = (colours * (1 - cover) + _ice(sums[1], heat) * cover).astype(np.uint8)
    return _screened(colours, heat)


def _matter_legend(*_: object) -> Legend:
    some = np.linspace(0.25, 1, 12, dtype=np.float32)
    parts = [
        looked_up(gradient(GAS), some),
        looked_up(gradient(SOLID), some),
        looked_up(_glow_table(), some),
        SPECTRUM.repeat(3, 0),
    ]
    return Legend("Matter and light", np.vstack(parts), ["gas", "solid", "excited", "light"])


def _of_amount(title: str, weights: NDArray[np.int8], stops: tuple[tuple[int, int, int], ...]) -> Colouring:
    return Colouring(
        lambda gas, view, nodes: looked_up(gradient(stops), level(amounts(gas, view, weights, nodes)[0], view)),
        lambda _, view: Legend(title, gradient(stops)[::16], _amount_labels(view)),
        _quantity(title, weights),
    )


def _quantity(title: str, weights: NDArray[np.int8], cmap: str = "ember") -> Quantity:
    return Quantity(title, lambda gas, view, nodes: amounts(gas, view, weights, nodes)[0], cmap=cmap)


def _light(gas: Gas, view: GasView, nodes: Nodes | None) -> Colours:
    return _spectrum(amounts(gas, view, BY_FREQUENCY, nodes), view)


def _light_legend(*_: object) -> Legend:
    return Legend("Light, by frequency", SPECTRUM.repeat(15, axis=0), [str(nu) for nu in planes.ENERGIES])


def _excitation(gas: Gas, view: GasView, nodes: Nodes | None) -> Colours:
    return glow(amounts(gas, view, EXCITATION, nodes)[0], view)


def _excitation_legend(_: Gas, view: GasView) -> Legend:
    levels = np.linspace(0, 1, 3) ** 2 * FULL
    labels = [
        f"{n / view.exposure:.3g} ({round(kelvin, -2):,.0f} K)"
        for n, kelvin in zip(levels, _kelvin(levels), strict=True)
    ]
    return Legend("Excitation, as a blackbody", _glow_table()[::16], labels)


def _ambient(gas: Gas) -> float:
    """The mean density of the middle half of a sample of sites, which a small dense region does not move."""
    nodes = np.random.default_rng(0).integers(gas.grid.count, size=4000, dtype=np.int32)
    return max(np.sort(gas.read("density", nodes))[1000:3000].mean(), 1)


def _compression(gas: Gas, view: GasView, nodes: Nodes | None) -> Colours:
    excess = amounts(gas, view, planes.MASS, nodes)[0] / np.float32(_ambient(gas)) - 1
    return looked_up(gradient(PRESSURE), 0.5 + np.clip(excess * (view.exposure / 2), -0.5, 0.5))


def _compression_legend(gas: Gas, view: GasView) -> Legend:
    labels = [f"−{1 / view.exposure:.0%}", f"{_ambient(gas):.0f} a site", f"+{1 / view.exposure:.0%}"]
    return Legend("Density, against the usual", gradient(PRESSURE)[::16], labels)


def heading(vectors: Amounts) -> Amounts:
    """Shape (n, 3), from 0 to 255, for (3, n): a wheel of hues round z, paler upwards and deeper downwards."""
    x, y, z = vectors / np.maximum(np.sqrt(np.einsum("kn,kn->n", vectors, vectors)), np.float32(1e-9))
    red, green, blue = 150 + 98 * x + 36 * y + 60 * z, 145 - 50 * x + 52 * y + 85 * z, 165 - 22 * x - 88 * y + 60 * z
    return np.stack([red, green, blue], axis=1).clip(0, 255)


def _flow(gas: Gas, view: GasView, nodes: Nodes | None) -> Colours:
    flux = amounts(gas, view, planes.FLUX, nodes)
    strength = np.minimum(np.sqrt(np.einsum("kn,kn->n", flux, flux)) * np.float32(2 * view.exposure / FULL), 1)
    return (heading(flux) * strength[:, None]).astype(np.uint8)


def _flow_strength(gas: Gas, view: GasView, nodes: Nodes | None) -> Amounts:
    return np.linalg.norm(amounts(gas, view, planes.FLUX, nodes), axis=0)


def _flow_legend(_: Gas, view: GasView) -> Legend:
    angles = np.linspace(0, 2 * np.pi, 61, dtype=np.float32)
    colours = heading(np.array([np.cos(angles), np.sin(angles), 0 * angles])).astype(np.uint8)
    title = f"Flow of mass, brightest at {FULL / 2 / view.exposure:.3g} a tick"
    return Legend(title, colours, ["+x", "+y", "−x", "−y", "+x"])


def _hot_metal(gas: Gas, view: GasView, nodes: Nodes) -> tuple[Colours, Colours]:
    solid, excitation = gas.weighed(np.vstack([solid_weights(gas), EXCITATION]), nodes).astype(np.float32)
    heat = glow(excitation, view)
    return _ice(solid, heat), heat


def _by_colouring(gas: Gas, view: GasView, nodes: Nodes) -> tuple[Colours, Colours]:
    """The colours of the legend. A ball that they would leave black is dark grey, so that its shape still shows."""
    colours = paint(gas, view, nodes)
    return np.maximum(colours, UNLIT), colours // 5


def _by_momentum(gas: Gas, _: GasView, nodes: Nodes) -> tuple[Colours, Colours]:
    colours = heading(gas.read("momentum", nodes).T.astype(np.float32)).astype(np.uint8)
    return colours, colours // 8


class Look(NamedTuple):
    """A colouring, and how the volume shows it."""

    colouring: Colouring
    # The fog's colours while solids are drawn as balls; by default the colouring's.
    fog: Callable[[Gas, GasView, None], Colours] | None = None
    # Gives the light that balls reflect, and the light that they give off.
    balls: Callable[[Gas, GasView, Nodes], tuple[Colours, Colours]] = _by_colouring
    mass_sparks: bool = False
    light_sparks: bool = False


DENSITY = _quantity("Mass, in quanta a site", planes.MASS, "ice")
LOOKS = {
    "matter": Look(
        Colouring(_matter, _matter_legend, DENSITY),
        functools.partial(_matter, with_solids=False),
        balls=_hot_metal,
        mass_sparks=True,
        light_sparks=True,
    ),
    "mass": Look(_of_amount("Mass, in quanta a site", planes.MASS, MASS)),
    "moving": Look(_of_amount("Moving mass, in quanta a site", planes.FLYING, GAS), mass_sparks=True),
    "flow": Look(
        Colouring(_flow, _flow_legend, Quantity("Flow of mass, in quanta a tick", _flow_strength)),
        balls=_by_momentum,
        mass_sparks=True,
    ),
    "compression": Look(Colouring(_compression, _compression_legend, DENSITY)),
    "excitation": Look(Colouring(_excitation, _excitation_legend, _quantity("Excitation", EXCITATION, "blackbody"))),
    "light": Look(
        Colouring(_light, _light_legend, _quantity("Energy of light", BY_FREQUENCY.sum(axis=0, dtype=np.int8))),
        light_sparks=True,
    ),
}
