"""The superfluid's law: its tick, its bits and the settings that it accepts."""

import numpy as np
import pytest
from yardstick import plain_superfluid

import hopfloom as hl

SIZE = (24, 20, 16)
TURN = np.linspace(0, 2 * np.pi, 24, endpoint=False)
RING = np.column_stack([12.2 + 6 * np.cos(TURN), 10.1 + 6 * np.sin(TURN), np.full(24, 8.3)])


def with_a_ring(**keys):
    world, psi = hl.Automaton("superfluid", size=SIZE, **keys), plain_superfluid.start([RING], SIZE)
    world["re"], world["im"] = psi.real, psi.imag
    return world, psi


@pytest.mark.parametrize("settings", [{}, {"spacing": 0.9, "dt": 0.17}])
def test_a_tick_agrees_with_the_plain_program_to_rounding(settings):
    world, psi = with_a_ring(**settings)
    world.step()
    psi = plain_superfluid.tick(psi, **settings)
    assert abs(world["re"] + 1j * world["im"] - psi).max() < 1e-6
    assert world.readout()["energy"] == pytest.approx(plain_superfluid.energy(psi, world.settings.spacing), rel=1e-5)


def test_its_vortices_are_the_strands_of_the_world():
    assert hl.topology(with_a_ring()[0]).summary == "0_1"
    assert not hl.Automaton("gray-scott", "oct8", (40, 30)).has_strands
