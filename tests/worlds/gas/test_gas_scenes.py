"""Each scene shows what it says, and the fluid follows theory."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import hopfloom as hl

EXAMPLES = Path(__file__).parents[3] / "examples"


def scene(name, tick, **settings):
    gas = hl.open(name, {f"world.{key}": value for key, value in settings.items()})
    gas.seek(tick)
    return gas


@pytest.fixture(scope="module")
def fluid():
    return runpy.run_path(EXAMPLES / "viscosity.py")


def test_the_slab_glows_and_freezes():
    totals = {"rest": 7184, "parked": 8995, "moving": 1233, "excitation": 1772, "photons": 3281}
    assert totals.items() <= scene("slab", 30).readout().items()


@pytest.mark.parametrize("solid", [16, 64, 128])
def test_the_shadow_is_sharp_and_follows_the_law_of_absorption(solid):
    gas = hl.open("shadow", {"fill.rest": solid})
    gas.seek(60)
    x, y, z = np.moveaxis(gas.positions - (32, 16, 16), -1, 0)
    beam, aside = gas["photons"][6, 0] / 8, np.hypot(y, z)
    assert beam[(x >= 0) & (aside <= 6)].mean() == pytest.approx((1 - solid / 256) ** 4, abs=0.02)
    assert (beam[(x >= 0) & (aside > 6) & (aside <= 12)] == 1).all()


def test_the_jets_splash_and_with_capture_freeze():
    free = scene("jets", 60)
    assert free["density"][abs(free.positions[..., 1] - 20) > 10].sum() > 2000
    assert (free.readout()["parked"], scene("jets", 60, capture=64).readout()["parked"]) == (0, 22_446)


def test_the_shear_wave_dies_at_its_viscosity(fluid):
    wave = fluid["follow"](scene("waves", 0), "velocity", 81)
    assert wave[0] == pytest.approx(0.15, rel=0.02)
    assert np.log(wave[10] / wave[80]) / 70 / (2 * np.pi / 64) ** 2 == pytest.approx(0.91, abs=0.12)


def test_the_blast_is_round():
    gas = scene("blast", 22)
    x, y, _ = np.moveaxis(gas.positions - 32, -1, 0)
    radius, off_diagonal, excess = np.hypot(x, y), abs(np.arctan2(abs(y), abs(x)) - np.pi / 4), gas["density"] - 16
    fronts = [
        np.average(radius, weights=excess * (sector & (radius > 14) & (radius < 31)))
        for sector in (off_diagonal < 0.2, off_diagonal > np.pi / 4 - 0.2)
    ]
    assert fronts[0] == pytest.approx(fronts[1], abs=0.5)
    near = abs(radius - 22) < 5
    curve, slope, _ = np.polyfit(radius[near], excess[near], 2)
    assert -slope / curve / 2 == pytest.approx(21.9, abs=0.2)  # the crest


def test_the_pinwheel_sheds_its_spin_in_eight_jets():
    gas = scene("pinwheel", 0)
    start = gas["angular_momentum"][..., 2].sum()
    gas.seek(150)
    radius = np.linalg.norm(gas.positions - gas.grid.center, axis=-1)
    by_channel = gas["moving"][:, radius > 12].sum(axis=1)
    assert by_channel[hl.Gas.channels[:, 2] == 0].min() > 3 * by_channel[hl.Gas.channels[:, 2] != 0].max()
    spin = gas["angular_momentum"][..., 2] / start
    assert (spin[radius <= 8].sum(), spin.sum()) == pytest.approx((0.57, 0.61), abs=0.01)


def test_the_crystal_grows_only_from_its_seed():
    assert [(scene("crystal", tick)["density"] >= 16).sum() for tick in (10, 30)] == [100, 2690]
    seedless = hl.open("crystal", {"fill.rest": 0})
    seedless.step(30)
    assert seedless.ledger.mass.present == 0


@pytest.mark.parametrize(("seek_crowds", "share"), [(8, 0.49), (0, 0.06)])
def test_the_drops_condense_only_if_mass_seeks_crowds(seek_crowds, share):
    density = np.sort(scene("drops", 50, seek_crowds=seek_crowds)["density"], axis=None)
    assert density[-450:].sum() / density.sum() == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize(("rest_collides", "speed"), [(False, (12 / 17) ** 0.5), (True, 2 / 3)])
def test_sound_and_viscosity_match_theory(fluid, rest_collides, speed):
    assert hl.Gas((4, 4, 4), rest_collides=rest_collides).sound_speed == pytest.approx(speed)
    assert fluid["sound"]((64, 12, 12), rest_collides).value == pytest.approx(speed, rel=0.02)
    expected = fluid["viscosity_in_theory"](10, rest_collides)
    assert fluid["viscosity"]((96, 16, 16), 10, rest_collides) == pytest.approx(expected, rel=0.1)


def test_the_examples_run(fluid, tmp_path, capsys):
    fluid["main"](tmp_path / "plot.png", (32, 8, 8), (8, 12))
    assert (tmp_path / "plot.png").stat().st_size > 10_000
    runpy.run_path(EXAMPLES / "gas_findings.py")["main"](seeds=1)
    assert "mass from pure light at tick 200: 0," in capsys.readouterr().out
