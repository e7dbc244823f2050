"""The law of the pulse, a step at a time."""

import math

import numpy as np
import pytest

import hopfloom as hl
from hopfloom._native import PulseLaw
from hopfloom.worlds.pulse.cells import DARK, FOLD, LIT, NULL, Cells
from hopfloom.worlds.pulse.matter import new_bodies

STILL = {"start": "empty", "viscosity": 0, "frame_drag": 0}


def sandbox(*actions, level=4, **settings):
    pulse = hl.Pulse(level, **STILL | settings)
    for action in actions:
        pulse.apply(action)
    return pulse


def slow_light():
    """Loops in which a well of mass 1,000 has GM = 4, and c = 2."""
    return PulseLaw(256, 0.004, 2, 0, 0, 1)


def bodies(places, mass, velocity=0):
    return new_bodies(np.array(places, complex), velocity, mass, 0)


# Light


@pytest.mark.parametrize(("level", "light"), [(6, 128), (4, 32)])
def test_light_crosses_half_the_field_at_birth(level, light):
    pulse = hl.Pulse(level)
    assert (pulse.light_speed, pulse.scale, pulse.harmonic) == (light, 1, 1)


def test_light_slows_to_a_cell_a_flip():
    pulse = hl.Pulse(6, life=7)
    pulse["heat"] = 1000
    pulse.step(1 + 48)
    seen = [(pulse.step(), pulse.scale, pulse.harmonic, pulse.light_speed)[1:] for _ in range(7)]
    assert np.allclose(seen, [(2**k, k + 1, 128 / 2**k) for k in range(1, 8)])
    assert seen[-1] == (128, 8, 1)


def test_no_body_outruns_light():
    pulse = sandbox(hl.AddBody((10, 10), velocity=(300, 400)), level=6)
    pulse.step()
    assert pulse.bodies[["vx", "vy", "x", "y"]].item() == pytest.approx((76.8, 102.4, 86.8, 112.4))
    assert pulse.ledger.momentum.capped == pytest.approx((223.2, 297.6))
    assert pulse.caps.speed >= 1


def test_gravity_cannot_pass_light_either():
    pulse = sandbox(hl.AddBody((20, 32), 10**9, well=True), hl.AddBody((28, 32), 10**9, well=True), gravity=1e-4)
    pulse.step()
    assert pulse.caps.speed == 2
    assert np.hypot(pulse.wells["vx"], pulse.wells["vy"]).max() <= 32


def test_cells_fall_and_orbit_no_faster_than_light():
    law = slow_light()
    flow, inside = law.swirl(bodies([100 + 100j], 1000))
    assert law.horizon(1000) == 2
    assert inside.sum() == 9

    def inward_and_sideways(k):
        return flow[100, 100 + k] * (-1, 1) / min(1, 1 - (k - 2) / 24)

    assert inward_and_sideways(8) == pytest.approx((1, math.sqrt(0.5)))
    assert inward_and_sideways(4) == pytest.approx((math.sqrt(2), 1))
    # At k = 1 the fall of √8 is held to 2, like the orbit, and then so is their sum.
    assert inward_and_sideways(1) == pytest.approx((math.sqrt(2), math.sqrt(2)))
    assert 9 <= law.caps[1] <= 13  # four cells are right on the limit
    assert not flow[100, 126].any()


@pytest.mark.parametrize(("meal", "push", "capped"), [(5, 0.002 * 2 * 5, 0), (500, 0.1, 1)])
def test_a_feeding_well_pushes_and_recoils(meal, push, capped):
    law, well = slow_light(), bodies([255.5], 1000)
    dust = bodies([0.5, 3.5, 6], [meal, 1, 1])
    law.swallow(dust, well)
    assert dust["mass"].tolist() == [0, 1, 1]
    assert dust["vx"].tolist() == pytest.approx([0, push, 0])
    assert well[["mass", "vx"]].item() == pytest.approx((1000 + meal, -push / (1000 + meal)))
    assert law.caps[3] == capped


def test_swallowing_finds_every_body_in_a_horizon():
    random, law = np.random.default_rng(0), slow_light()
    wells = bodies([0.3 + 254.9j, 100.7 + 60.2j, 180 + 180j], [20_000, 3000, 200])
    dust = bodies(random.uniform(0, 256, 200_000) + 1j * random.uniform(0, 256, 200_000), 1)
    offsets = [(dust[axis][:, None] - wells[axis] + 128) % 256 - 128 for axis in "xy"]
    inside = (np.hypot(*offsets) < law.horizon(wells["mass"])).any(axis=1)
    law.swallow(dust, wells)
    assert np.array_equal(dust["mass"] == 0, inside)


def test_a_disc_circles_no_faster_than_light():
    pulse = sandbox(hl.AddBody((32, 32), 10**8, well=True), hl.AddDisc(count=10, inner=0, outer=10))
    radii = np.arange(10) + 0.5
    assert np.hypot(pulse.bodies["x"] - 32, pulse.bodies["y"] - 32) == pytest.approx(radii)
    assert np.hypot(pulse.bodies["vx"], pulse.bodies["vy"]) == pytest.approx(np.minimum(32, np.sqrt(3200 / radii)))
    assert pulse.caps.orbit == 3


# Gravity


def kepler(x, y):
    """The period, and the least and greatest radius."""
    planet = hl.AddBody((x + 20, y), velocity=(0, math.sqrt(0.2)))
    pulse, offsets = sandbox(hl.AddBody((x, y), 31_250, well=True), planet, level=6, softening=1, history_mb=0), []
    for _ in range(290):
        offsets.append(complex(*((pulse.bodies[k][0] - pulse.wells[k][0] + 128) % 256 - 128 for k in "xy")))
        pulse.step()
    return np.interp(2 * np.pi, np.unwrap(np.angle(offsets)), range(290)), min(np.abs(offsets)), max(np.abs(offsets))


def test_an_orbit_keeps_keplers_period_also_across_the_seam():
    period, least, most = kepler(128, 128)
    assert period == pytest.approx(281.0, rel=0.02)
    assert 19.99 < least <= most < 20.3
    assert kepler(250, 3) == pytest.approx((period, least, most))


@pytest.mark.parametrize("substeps", [1, 3])
def test_a_lone_well_does_not_pull_itself(substeps):
    pulse = hl.Pulse(5, start="empty", substeps=substeps)
    pulse.apply(hl.AddBody((40.3, 17.8), 31_250, well=True))
    pulse.step(100)
    assert math.hypot(*pulse.wells[["vx", "vy"]].item()) < 1e-12


def test_viscosity_and_frame_drag_act_on_the_motion_about_the_mean():
    pair = hl.AddBody((9, 9), velocity=(0.002, 0)), hl.AddBody((9, 9))
    pulse = sandbox(*pair, gravity=0, viscosity=0.25, frame_drag=0.5)
    pulse.step()
    own = pulse.bodies["vx"] - 0.001 + 1j * pulse.bodies["vy"]
    assert own == pytest.approx(0.75 * np.exp(-0.5j) * np.array([0.001, -0.001]), rel=0.01)


# Merging and wells


@pytest.mark.parametrize(("masses", "after"), [((2, 5, 1, 1), [2, 6, 1]), ((2, 3, 1), [2, 3, 1]), ((4, 4), [8])])
def test_in_a_dense_cell_the_last_joins_the_first(masses, after):
    pulse = sandbox(*(hl.AddBody((5, 5), mass) for mass in masses), sticking=1, gravity=0)
    pulse.step()
    assert pulse.bodies[["id", "mass"]].tolist() == list(enumerate(after))


def test_stars_collapse_from_48_or_from_12_on_a_site():
    places = {(5, 5): 47, (15, 5): 48, (25, 5): 11, (35, 5): 12}
    sites = hl.AddSite((25, 5)), hl.AddSite((35.2, 4.9))
    pulse = sandbox(*sites, *(hl.AddBody(at, mass) for at, mass in places.items()), gravity=0)
    pulse.step()
    assert pulse.wells[["mass", "born"]].tolist() == [(48, 1), (12, 1)]
    assert pulse.bodies["mass"].tolist() == [47, 11]
    assert pulse.sites.tolist() == [(25, 5, 0)]
    assert np.argwhere(pulse["state"] == FOLD).tolist() == [[5, 25]]


def test_near_wells_spiral_together_and_join():
    pulse = sandbox(hl.AddBody((63, 9), 3000, well=True), hl.AddBody((2, 9), 1000, (0, 0.02), well=True))
    assert pulse.strings.tolist() == [(2, 9, -3, 0, 0)]
    pulse.step(150)
    assert pulse.wells[["id", "mass", "vx", "vy"]].item() == pytest.approx((0, 4000, 0, 0.005))


def test_a_well_is_tied_to_the_hardest_pull_and_a_site_to_the_nearest():
    wells = [hl.AddBody((x, 9), mass, well=True) for x, mass in ((10, 5000), (35, 60), (30, 50))]
    assert sandbox(*wells, hl.AddSite((27, 9))).strings[["x", "well"]].tolist() == [(35, 0), (30, 0), (27, 2)]


# Cells


def test_cells_follow_the_rule_written_plainly():
    random, side, tick = np.random.default_rng(2), 16, 7
    state = random.choice([NULL, DARK, LIT, FOLD], (side, side), p=[0.55, 0.2, 0.2, 0.05]).astype(np.uint8)
    exposure, lineage = (random.integers(0, 256, (side, side, *more), np.uint8) for more in ((), (3,)))
    flow = (random.normal(0, 3, (side, side, 2)) * (random.random((side, side, 1)) < 0.5)).astype(np.float32)
    law = PulseLaw(side, 0, 1, 5, tick, 3)
    after = Cells(state, exposure, lineage, None).flipped(law, tick, flow)

    y, x = np.indices(state.shape)
    back = np.floor(flow + tick * np.array([0.7548776662, 0.5698402910]) % 1).astype(int)
    behind = (y - back[..., 1]) % side, (x - back[..., 0]) % side
    stays = (state == FOLD) | (state[behind] == FOLD)
    source = np.where(stays, y, behind[0]), np.where(stays, x, behind[1])
    state, exposure, lineage = state[source], exposure[source], lineage[source]
    woken = 0
    for (y, x), here in np.ndenumerate(state):
        around = [((y + j) % side, (x + i) % side) for j in (-1, 0, 1) for i in (-1, 0, 1) if i or j]
        lit = [cell for cell in around if state[cell] == LIT]
        wanted = [
            {LIT: DARK, DARK: LIT if len(lit) >= 2 else NULL}.get(here, here),
            int(exposure[y, x]),
            *lineage[y, x],
        ]
        if here == NULL:
            exposing, inheriting = (law.rand(purpose, np.array([y * side + x]))[0] for purpose in (0, 1))
            wanted[1] = wanted[1] + int(128 * len(lit) * exposing) if lit else max(0, wanted[1] - 4)
            if wanted[1] >= 255:
                wanted, woken = [LIT, 0, *lineage[lit[int(len(lit) * inheriting)]]], woken + 1
        assert [after.state[y, x], after.exposure[y, x], *after.lineage[y, x]] == wanted
    assert woken > 20


def test_random_numbers_are_even_and_unrelated():
    ids = np.arange(50_000)
    draws = [PulseLaw(4, 0, 1, seed, tick, 1).rand(purpose, ids) for seed, purpose, tick in np.ndindex(2, 2, 2)]
    assert np.mean(draws) == pytest.approx(0.5, abs=0.003)
    assert abs(np.corrcoef([*draws, np.roll(draws[0], 1)]) - np.eye(9)).max() < 0.02


def test_the_glow_round_a_cluster():
    pulse = sandbox(hl.AddBody((250, 100), 16), hl.AddBody((100, 100), 15), level=6)
    assert pulse["glow"][100, [250, 254, 18, 100]] == pytest.approx([1, 0.4167, 0, 0], abs=1e-4)


def test_native_loops_refuse_or_survive_anything():
    law, junk = PulseLaw(16, 1, 1, 0, 0, 2), np.random.default_rng(0).integers(0, 256, (2, 56 * 500), np.uint8)
    dust, wells = junk.view(bodies([], 0).dtype)
    dust["x"][::3], wells["y"][::3] = np.nan, np.inf
    mesh, mass, mean = law.deposit(dust, wells, 1)
    law.kick(dust, wells, mesh, mass, 1, 1, (0.6, 0.8), mean)
    for loop in (law.swirl, law.glow, law.starlight, law.inspiral, lambda some: law.merge(some, mesh, 1)):
        loop(wells)
    law.swallow(dust, wells)
    assert law.compact(dust)[0] <= 500
    for wrong in (dust[::2], np.zeros(7), np.zeros(3, [("a", "O", 7)])):
        with pytest.raises(ValueError, match="records"):
            law.compact(wrong)
    with pytest.raises(ValueError, match="does not fit"):
        law.merge(dust, mesh[1:], 1)
