"""A legend holds the colours that its picture shows, and a tool acts on what the picture shows."""

import numpy as np
import pytest

import hopfloom as hl
from hopfloom.app.model.aiming import aim
from hopfloom.render.camera import Camera
from hopfloom.render.style import style_of
from hopfloom.render.view import view_of
from hopfloom.worlds.gas.drawing.colourings import LOOKS


def legend(world, color, **view):
    return style_of(world).colourings[color].legend(world, view_of(world, {"color": color, **view}))


def distances(colours, legend):
    """From each colour to the nearest in the legend, in the channel that differs most."""
    return abs(colours.reshape(-1, 1, 3).astype(int) - legend.colours).max(axis=-1).min(axis=-1)


def above(legend, label):
    return legend.colours[round(legend.labels.index(label) / (len(legend.labels) - 1) * (len(legend.colours) - 1))]


@pytest.mark.parametrize("color", ["mass", "moving", "compression", "excitation", "light"])
def test_the_balls_of_a_gas_take_the_colours_of_the_legend(color):
    gas = hl.open("slab")
    gas.seek(20)
    view, nodes = view_of(gas, {"color": color}), np.flatnonzero(gas["rest"]).astype(np.int32)
    reflected, _ = LOOKS[color].balls(gas, view, nodes)
    assert abs(reflected - style_of(gas).colourings[color].paint(gas, view, nodes).astype(int)).max() <= 30


@pytest.mark.parametrize(("color", "label"), [("heat", "rock"), ("phase", "inert")])
def test_walls_are_in_the_legend(color, label):
    field = hl.open("deadlock-mirror")
    assert np.array_equal(hl.texture(field, color)[200, 300], above(legend(field, color), label))


@pytest.mark.parametrize("color", ["phase", "phase_grey"])
@pytest.mark.parametrize("look", ["glow", "skin", "flat"])
def test_each_state_of_a_cell_has_the_colour_above_its_name(color, look):
    pulse = hl.Pulse(4)
    pulse.seek(40)
    picture, shown = hl.texture(pulse, color, look=look), legend(pulse, color, look=look)
    assert distances(picture, shown).max() <= 8
    for state, label in enumerate(("null", "dark", "lit", "fold")):
        assert (picture[(pulse["state"] == state) & (pulse["exposure"] == 0)] == above(shown, label)).all()


@pytest.mark.parametrize("color", ["lineage", "density", "motion"])
@pytest.mark.parametrize("wheel", [True, False])
def test_before_matter_the_legend_is_that_of_the_lineage(color, wheel):
    pulse = hl.Pulse(4, wheel=wheel)
    pulse.seek(50)
    shown = legend(pulse, color)
    at_its_heat = (pulse["state"] == 2) & (abs(pulse["temperature"] - pulse.readout()["temperature (K)"]) < 400)
    assert distances(hl.texture(pulse, color, look="skin")[at_its_heat], shown).max() < 12
    assert ("No matter yet" in shown.title) == (color != "lineage")


def test_the_legend_of_a_sandbox_has_its_own_colours():
    assert {(255, 170, 70), (90, 160, 255)} == set(map(tuple, legend(hl.open("antennae"), "lineage").colours.tolist()))


def test_the_second_picture_of_a_pulse_has_its_own_legend():
    pulse = hl.open("antennae")
    view = view_of(pulse, {"color": "phase", "beside": "density"})
    assert style_of(pulse).colourings["density"].legend(pulse, view).title.startswith("Density")


@pytest.mark.parametrize("radius", [8, 17])  # the larger is not much denser than the box as a whole
def test_a_click_on_a_lump_aims_at_its_face(radius):
    gas = hl.Gas((32, 32, 32))
    gas.apply(hl.Fill("ball", radius=radius, rest=64))
    view = view_of(gas)
    camera = Camera(gas, view, (400, 400))
    for x, y in np.random.default_rng(0).uniform(0.45, 0.55, (40, 2)):
        point = aim(gas, view, camera, x, y).point
        assert np.linalg.norm(point - gas.grid.center) > radius - 2
        assert (point - gas.grid.center) @ camera.back > 0
