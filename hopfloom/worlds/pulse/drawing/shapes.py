"""A pulse as shapes: its skin, the stars above it, and the overlays."""

import functools

import numpy as np

from hopfloom.render.camera import Camera
from hopfloom.render.quantities import colouring_of
from hopfloom.render.shapes import CellGrid, CellLabels, Drawing, Gems, Lines, Shape, Skin, Stars
from hopfloom.render.torus import TORUS_MAJOR
from hopfloom.worlds.pulse.drawing import overlays
from hopfloom.worlds.pulse.drawing.colourings import COLOURINGS, OF_PHASE, paint, phases
from hopfloom.worlds.pulse.drawing.light import to_bytes
from hopfloom.worlds.pulse.drawing.marks import crystal_colours, deepest_crystals
from hopfloom.worlds.pulse.drawing.view import PulseView, rolled
from hopfloom.worlds.pulse.world import Pulse

STAR_HEIGHT = 0.012  # the most that a body floats above the skin, in the torus's major radii
GRID_FROM, NUMBERS_FROM = 3, 24  # the width of a cell, in pixels, from which each is drawn
BLOOM = 0.3


def draw(pulse: Pulse, view: PulseView, camera: Camera) -> Drawing:
    has_matter, flat = pulse.epoch_state.has_matter, view.mode == "flat"
    cell_pixels = camera.pixels_a_unit * (1 if flat else 4 * TORUS_MAJOR / pulse.side)
    starry = view.stars and view.look != "flat" and view.color == "lineage"
    soft = view.look == "glow" and view.color not in OF_PHASE
    # Where bodies are close together in the picture, each star gets less light and the skin gets more.
    room = min(1, (cell_pixels / camera.line_width / 2.5) ** 2)
    painter = functools.partial(paint, pulse, view, haze=round(room, 1) if starry and has_matter else 0)
    if (colouring := colouring_of(pulse, view)) is not COLOURINGS.get(view.color):  # a register, or the user's scale
        painter, soft = functools.partial(colouring.paint, pulse, view), False

    shows_cells = not soft or view.grid or view.numbers
    shapes: list[Shape] = [
        Skin(painter, rolled(pulse, view) * (painter.func is paint), 0.2 if has_matter else 0.5, shows_cells)
    ]
    if starry:
        shapes.append(_stars(pulse, room))
    if view.grid and flat and cell_pixels >= GRID_FROM * camera.supersampling:
        shapes.append(CellGrid())
    if view.numbers and flat and cell_pixels >= NUMBERS_FROM * camera.supersampling:
        shapes.append(CellLabels([phases(pulse), pulse["exposure"] / 255]))
    if paths := list(overlays.paths(pulse, view, camera.shift, cell_pixels)):
        shapes.append(_lines(paths, 1 - pulse.epoch_state.fade))
    if view.crystals:
        shapes.append(_crystals(pulse))
    return Drawing(shapes, BLOOM if soft and has_matter else 0.1 * (not flat))


def _stars(pulse: Pulse, room: float) -> Stars:
    bodies = pulse.bodies
    variety = (bodies["id"] * 40503 & 0xFFFF).astype(np.float32) / 0x10000  # from 0 to 1, and fixed for each body
    sizes = np.sqrt(np.sqrt(np.minimum(bodies["mass"].astype(np.float32), 48)))
    brightness = (0.4 + 0.7 * variety * variety) * sizes * (room * (1 - pulse.epoch_state.fade))
    points = np.array([bodies["x"], bodies["y"]], np.float32).T
    return Stars(points, bodies["color"], sizes, brightness, STAR_HEIGHT * variety)


def _crystals(pulse: Pulse) -> Gems:
    crystals = deepest_crystals(pulse)
    colours = to_bytes(crystal_colours(crystals["depth"]) * (1 - pulse.epoch_state.fade))[0]
    sizes = (3 + 1.5 * np.minimum(crystals["depth"], 24)) / 2
    return Gems(np.column_stack([crystals["x"], crystals["y"]]), colours, sizes)


def _lines(paths: list[overlays.Paths], brightness: float) -> Lines:
    points = np.concatenate([each.points.ravel() for each in paths])
    alpha, lift = (
        np.concatenate([np.broadcast_to(each[column], each.points.shape).ravel() for each in paths], dtype=np.float32)
        for column in (2, 3)
    )
    colours = np.repeat(np.array([each.colour for each in paths], np.uint8), [each.points.size for each in paths], 0)
    following = np.arange(1, len(points) + 1, dtype=np.int32)
    following[np.concatenate([np.full(*each.points.shape) for each in paths]).cumsum() - 1] = -1
    return Lines(
        np.array([points.real, points.imag], np.float32).T, colours, following, alpha * brightness, 0.85, lift=lift
    )
