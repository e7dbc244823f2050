"""The pulse as a world: its life, its actions, its history and its scenes."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from yardstick.plain_rings import PlainRings

import hopfloom as hl
from hopfloom.scenes import loader
from hopfloom.worlds.pulse.cells import DARK, FOLD, LIT

RED = (255, 0, 0)


def first_ticks(pulse):
    """Of the nova, the physical epoch and the decay."""
    return (np.flatnonzero(np.diff(pulse.series["epoch"])) + 1).tolist()


def assert_books_balance(pulse, within=1e-6):
    series = pulse.series
    assert np.array_equal(series["injected"], series["present"] + series["radiated"])
    for axis in "xy":
        kept = sum(series[f"momentum.{name}.{axis}"] for name in ("present", "capped", "radiated"))
        assert abs(series[f"momentum.injected.{axis}"] - kept).max() < within
    everything = np.concatenate([pulse.bodies[["mass", "vx"]], pulse.wells[["mass", "vx"]]])
    assert pulse.ledger.present == everything["mass"].sum()
    assert pulse.ledger.momentum.present[0] == pytest.approx((everything["mass"] * everything["vx"]).sum(), abs=within)


@pytest.mark.slow
def test_a_whole_life():
    pulse = hl.open("life", {"world.history_mb": 0})
    pulse.seek(pulse.notes.ticks)
    nova, bang, decay = first_ticks(pulse)
    series = pulse.series
    assert 260 < nova < 290
    assert bang == nova + 48 == loader.read("galaxies")["start_tick"] - 200
    assert (series["bodies"][bang], series["wells"][bang]) == (256**2 - 7, 7)
    assert series["stars"].max() > 100
    assert decay >= bang + 1400
    assert series["wells"][decay] == 1
    assert series["heaviest_well"][decay] > 0.95 * pulse.ledger.injected
    assert series["present"][decay + 319] > 0 == series["present"][decay + 320]
    assert pulse.done
    assert (hl.texture(pulse) == (8, 7, 10)).all()
    assert_books_balance(pulse)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_small_life_ends_in_one_well_too(seed):
    pulse = hl.Pulse(4, seed, decay=20)
    while not pulse.done:
        pulse.step(50)
    assert pulse.series["wells"][first_ticks(pulse)[2]] == 1
    assert_books_balance(pulse)


def test_the_core_fills_and_heats_inside_its_rim():
    pulse = hl.Pulse(4)
    radii = np.hypot(*(np.indices((64, 64)) - 32))
    core, rim = radii < 0.42 * 64, abs(radii - 0.42 * 64 - 0.75) < 0.75
    pulse.apply(hl.Paint((2, 2)))
    pulse.step(55)
    assert (pulse["state"][~core] == FOLD * rim[~core]).all()
    assert 0 < pulse.fill < 1
    assert pulse["temperature"][core].mean() == pytest.approx(1200 + 8800 * pulse.fill)
    assert pulse["temperature"][32, 32] > pulse["temperature"][32, 55]
    assert abs((pulse["state"] == LIT).sum() - (pulse["state"] == DARK).sum()) < 0.1 * core.sum()
    pulse.step(30)
    assert pulse.epoch == "nova"
    assert not (pulse["state"][rim] == FOLD).any()


def test_the_big_bang():
    pulse = hl.Pulse(5, first_wells=3, wheel=False)
    pulse.step(200)
    pulse.seek(first_ticks(pulse)[1])
    assert pulse.wells["mass"].tolist() == [2 * 128**2 * share // 47 for share in (20, 15, 12)]
    assert (pulse.bodies["color"] == (120, 200, 255)).all()
    assert pulse.ledger.momentum.present == pytest.approx((0, 0), abs=1e-9)
    assert len(pulse.sites) == (pulse["state"] == FOLD).sum() > 0
    assert pulse["density"].sum() == pytest.approx(len(pulse.bodies))


def test_level_7():
    pulse = hl.Pulse(7, history_mb=0)
    pulse["heat"] = 1000
    pulse.step(55)
    assert (pulse.epoch, len(pulse.bodies) + len(pulse.wells)) == ("physical", 512**2)
    assert hl.texture(pulse).shape == (512, 512, 3)
    assert_books_balance(pulse)


def test_an_empty_universe_never_ages():
    pulse = hl.Pulse(4, start="empty", life=5)
    pulse.step(50)
    assert (pulse.epoch, pulse.scale, len(pulse.bodies), pulse["state"].any()) == ("physical", 1, 0, False)


# History


def test_a_seed_gives_the_same_bits_on_any_threads_and_after_any_rewind():
    worlds = [hl.Pulse(5, 3, threads=threads, life=60, decay=20) for threads in (1, 2, 5)]
    digests = {}
    for tick in (0, 90, 150, 200, 233, 275):
        digests[tick], *others = [(world.seek(tick), world.digest(), world.ledger, world.caps) for world in worlds]
        assert others == [digests[tick]] * 2
    pulse = worlds[1]
    assert pulse.epoch == "decay"
    for tick in (233, 90, 200, 0, 275, 150):
        assert (pulse.seek(tick), pulse.digest(), pulse.ledger, pulse.caps) == digests[tick]
    assert len({hl.Pulse(4, seed, start="empty").digest() for seed in (0, 1)}) == 2


def test_undo_and_forks_leave_no_trace():
    pulse = hl.Pulse(4)
    pulse.step(140)
    before, twin = pulse.digest(), pulse.fork()
    for action in (hl.Paint((9, 9), 20, RED), hl.AddSite((3, 3)), hl.AddBody((1, 2), 99), hl.AddDisc(count=50)):
        pulse.apply(action)
        assert pulse.digest() != before
        pulse.step(3)
        pulse.undo()
        assert pulse.digest() == twin.digest() == before


def test_slowing_light_by_hand_caps_at_once():
    pulse = hl.Pulse(4)
    pulse.step(140)
    pulse.apply(hl.AddBody((1, 1), velocity=(20, 0)))
    pulse.configure(life=1)
    assert np.hypot(pulse.bodies["vx"], pulse.bodies["vy"]).max() == pytest.approx(pulse.light_speed) == 0.25
    assert_books_balance(pulse)


def test_reading_changes_nothing():
    pulse = hl.Pulse(4)
    pulse.step(140)
    before = pulse.digest(), pulse.caps
    assert all(np.isfinite(pulse[name]).all() for name in pulse.layout)
    assert pulse.readout()["bodies"] == len(pulse.things()["bodies"])
    assert (pulse.digest(), pulse.caps) == before
    with pytest.raises(ValueError, match="read-only"):
        pulse.bodies["x"] = 0


# Actions and scenes


def test_paint_follows_a_stroke_across_the_seam_and_spares_folds():
    pulse = hl.Pulse(4, start="empty")
    pulse.apply(hl.AddSite((0, 11)))
    pulse.step()
    for at in ((1, 10), (1, 20)):
        pulse.apply(hl.AddBody(at))
    pulse.apply(hl.Paint((58, 10), 1, RED, through=[(5, 10)]))
    painted = (pulse["lineage"] == RED).all(axis=-1)
    assert painted.sum(axis=1)[8:13].tolist() == [0, 12, 14, 11, 0]
    assert set(pulse["state"][painted]) == {DARK, LIT}
    assert pulse["state"][11, 0] == FOLD
    assert pulse.bodies["color"].tolist() == [list(RED), [120, 200, 255]]
    pulse.step(200)
    assert (pulse["lineage"] == RED).all(axis=-1).mean() > 0.9


def test_a_disc_takes_a_well_or_its_id():
    pulse = hl.Pulse(4, start="empty")
    for at, mass in (((10, 10), 900), ((40, 40), 500)):
        pulse.apply(hl.AddBody(at, mass, well=True))
    disc = hl.AddDisc(pulse.wells[1], 20, 2, 4, RED)
    assert disc == hl.AddDisc(1, 20, 2, 4, RED)
    pulse.apply(disc)
    assert np.hypot(pulse.bodies["x"] - 40, pulse.bodies["y"] - 40) == pytest.approx(np.linspace(2.05, 3.95, 20))


def test_clear_takes_all_that_is_in_its_region_off_the_books(tmp_path):
    pulse = hl.Pulse(4)
    for x in range(0, 64, 8):
        pulse.apply(hl.AddSite((x, 2)))
    pulse.step(140)
    before, well = pulse.things(), pulse.wells[0]
    pulse.apply(hl.Clear(center=(round(well["x"]) + 0.5, 32), size=(32, 64)))
    for name, things in pulse.things().items():
        outside = abs(pulse.shortest(before[name]["x"] - round(well["x"]) - 0.5)) > 16
        assert 0 < len(things) < len(outside)
        assert np.array_equal(things, before[name][outside])
    pulse.step(3)
    pulse.apply(hl.Clear())
    assert not any(map(len, pulse.things().values()))
    assert not any(pulse[name].any() for name in pulse.registers)
    pulse.step(3)
    assert_books_balance(pulse)
    hl.save(pulse, tmp_path / "run.hopf")
    opened = hl.open(tmp_path / "run.hopf")
    for world in (pulse, opened):
        world.seek(142)
    assert opened.digest() == pulse.digest()


def test_a_body_waits_for_the_big_bang():
    pulse = hl.Pulse(4)
    pulse.apply(hl.AddBody((5, 6), 3, (1, 0)))
    pulse.step(100)
    assert pulse.bodies[["x", "y"]].tolist() == [(5, 6)]
    pulse.step(30)
    assert pulse.bodies["x"][0] > 6
    assert_books_balance(pulse)


def test_the_daisy_has_the_yardsticks_crystals():
    pulse, plain = hl.open("daisy"), PlainRings((64, 64))
    for site in pulse.sites.tolist():
        plain.add_source(*site)
    for tick in range(1, 16):
        pulse.step()
        plain.step(tick)
        assert pulse.crystals.tolist() == plain.crystals.tolist()
        assert ((0, 0, 6) in pulse.crystals.tolist()) == (tick >= 12)
    pulse.seek(8)
    assert pulse["depth"][0, 0] == pulse.readout()["deepest meeting"] == 6


def test_the_antennae_draw_out_tails():
    pulse = hl.open("antennae", {"world.history_mb": 0})
    pulse.step(330)
    amber, well = pulse.bodies[pulse.bodies["id"] < 12_002], pulse.wells[pulse.wells["id"] == 0]
    assert (amber["color"] == (255, 170, 70)).all()
    assert 0.02 < (np.hypot(amber["x"] - well["x"], amber["y"] - well["y"]) > 32).mean() < 0.4
    assert_books_balance(pulse)


# Bad input


def applying(action):
    return lambda: hl.Pulse(4, start="empty").apply(action)


def with_a_well(action):
    def mistake():
        pulse = hl.Pulse(4, start="empty")
        pulse.apply(hl.AddBody((1, 1), well=True))
        pulse.apply(action)

    return mistake


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: hl.Pulse(3), "level must be a whole number from 4 to 7"),
        (lambda: hl.Pulse(8), "level"),
        (lambda: hl.Pulse(seed=-1), "seed"),
        (lambda: hl.Pulse(start="emtpy"), "did you mean 'empty'"),
        (lambda: hl.Pulse(gravity=math.nan), "gravity"),
        (lambda: hl.Pulse(viscosity=-0.1), "viscosity"),
        (lambda: hl.Pulse(life=0), "life"),
        (lambda: hl.Pulse(gravty=0), "did you mean 'gravity'"),
        (lambda: hl.Pulse(levl=4), "did you mean 'level'"),
        (lambda: hl.AddBody((1, 1), 0), "mass"),
        (lambda: hl.AddBody((1, 1), 1.5), "mass"),
        (lambda: hl.AddBody((1, math.nan)), "at"),
        (lambda: hl.AddBody((1, 1), velocity=(math.inf, 0)), "velocity"),
        (lambda: hl.AddSite((1, 1, 1)), "2 numbers"),
        (lambda: hl.Paint((1, 1), -1), "radius"),
        (lambda: hl.Paint((1, 1), 1, (0, 0, 256)), "color"),
        (lambda: hl.Paint((1, 1), through=(2, 2)), "each point of through"),
        (lambda: hl.AddDisc(inner=9, outer=3), "outer"),
        (applying(hl.AddSite((200, 1))), "outside the field"),
        (applying(hl.Paint((1, 1), through=[(1, 2, 3)])), "through needs 2 coordinates"),
        (lambda: hl.Pulse().apply(hl.Paint((1, 1), 99, through=[(2, 2)] * 5000)), "too many"),
        (applying(hl.AddDisc()), "needs a well"),
        (applying(hl.Weave("3_1")), "not on this pulse"),
        (with_a_well(hl.AddDisc(7)), "the id of a well, such as 0"),
        (with_a_well(hl.AddDisc(outer=33)), "half of the field"),
        (lambda: hl.Field("oct8").apply(hl.AddSite((1, 1))), "acts on a pulse"),
        (lambda: hl.Pulse(4).__setitem__("state", 4), "fold"),
        (lambda: hl.Pulse(4).__setitem__("density", 1), "cannot be set"),
    ],
)
def test_bad_input_is_refused(mistake, cause):
    with pytest.raises(hl.HopfloomError, match=cause):
        mistake()


def extremes(checked, **others):
    ranged = (p for p in checked.parameters() if hasattr(p.domain, "low"))
    return st.fixed_dictionaries(
        {}, optional={p.name: st.sampled_from([p.domain.low, p.domain.high]) for p in ranged} | others
    )


@settings(max_examples=25)
@given(extremes(hl.Pulse.settings_type), extremes(hl.AddBody, velocity=st.just((1e6, -1e6)), well=st.booleans()))
@pytest.mark.filterwarnings("error")
def test_no_accepted_setting_gives_nan(rules, body):
    pulse = hl.Pulse(4, **rules)
    pulse["heat"] = 2**32 - 1
    pulse.step(49)
    for at in ((0, 0), (0, 0), (32, 32)):
        pulse.apply(hl.AddBody(at, **body))
    pulse.step(8)
    assert all(np.isfinite(values).all() for values in pulse.series.values())
    assert all(np.isfinite(pulse[name]).all() for name in pulse.layout)
    assert all(hl.texture(pulse, color).any() for color in ("lineage", "motion", "density"))
    assert_books_balance(pulse, within=1e-14 * pulse.ledger.injected * 1e6 + 1e-6)
