"""Each built-in law does what its textbook says."""

import numpy as np
import pytest
from scipy import ndimage

import hopfloom as hl


def test_a_glider_goes_round_the_torus():
    world, glider = hl.Automaton("life", "oct8", (70, 70)), np.zeros((70, 70), int)
    glider[:3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    world["alive"] = glider
    for moves in (1, 69, 70):
        world.seek(4 * moves)
        assert np.array_equal(world["alive"], np.roll(glider, (moves, moves), (0, 1)))
    assert world.ledger.births == world.ledger.deaths == 2 * 280
    assert set(world.series["population"]) == {5}


def test_gray_scott_follows_its_equations():
    u, v = np.random.default_rng(0).random((2, 30, 40)) / 2
    world = hl.Automaton("gray-scott", "oct8", (40, 30), feed=0.04)
    world["u"], world["v"] = u, v
    stencil = np.array([[1, 4, 1], [4, -20, 4], [1, 4, 1]]) / 6
    for _ in range(50):
        spread_u, spread_v = (ndimage.convolve(each, stencil, mode="wrap") for each in (u, v))
        u, v = u + 0.2 * spread_u - u * v**2 + 0.04 * (1 - u), v + 0.1 * spread_v + u * v**2 - 0.1 * v
    world.step(50)
    np.testing.assert_allclose([world["u"], world["v"]], [u, v], atol=1e-5)


@pytest.mark.parametrize("temperature", [3.0, 3.4, 5.0])
def test_the_magnet_has_the_exact_magnetization_of_the_triangular_lattice(temperature):
    """R. B. Potts, Physical Review 88, 352 (1952)."""
    x = np.exp(-4 / temperature)
    exact = max(0, 1 - 16 * x**3 / ((1 + 3 * x) * (1 - x) ** 3)) ** (1 / 8)
    world = hl.Automaton("ising", "hex6", (256, 128), temperature=temperature)
    world["up"] = 1
    world.step(6000)
    assert world.series["magnetization"][2000:].mean() / world.grid.count == pytest.approx(exact, abs=0.005)


def test_a_broken_wave_keeps_turning_and_a_whole_one_passes():
    spirals, plane = hl.open("excitable"), hl.open("excitable", {"front.size": [480, 6], "wake.size": [480, 18]})
    for world in (spirals, plane):
        world.seek(3000)
    assert spirals.readout()["excited"] > 10_000
    assert plane.readout()["excited"] == 0 < plane.series["excited"][200]
