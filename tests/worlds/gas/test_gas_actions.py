import numpy as np
import pytest

import hopfloom as hl

AXES = (0, 1, 2)


@pytest.mark.parametrize("rest_collides", [False, True])
@pytest.mark.parametrize("velocity", [(0, 0, 0), (0.1, -0.2, 0.05), (1.5, 0.3, 0), (0.66, -0.66, 0.66)])
def test_pour_has_the_density_and_velocity_asked_for(velocity, rest_collides):
    gas = hl.Gas((24, 24, 24), rest_collides=rest_collides)
    gas.apply(hl.Pour(density=20.5, velocity=velocity))
    assert gas["density"].mean() == pytest.approx(20.5, abs=0.08)
    assert np.divide(gas.ledger.momentum.present, gas.ledger.mass.present) == pytest.approx(velocity, abs=0.005)


@pytest.mark.parametrize("rest_collides", [False, True])
def test_collisions_keep_poured_gas_as_it_is(rest_collides):
    gas = hl.Gas((24, 24, 24), rest_collides=rest_collides)
    gas.apply(hl.Pour(density=40, velocity=(0.3, 0.1, 0)))
    before = gas["moving"].mean(axis=(1, 2, 3))
    gas.step(30)
    assert gas["moving"].mean(axis=(1, 2, 3)) == pytest.approx(before, abs=0.08)


def test_clear_leaves_vacuum_in_its_region_alone():
    gas = hl.Gas((8, 8, 8))
    gas.apply(hl.Fill(**dict.fromkeys(gas.registers, 2)))
    full = gas.ledger.energy.present
    gas.apply(hl.Clear(center=(2, 4, 4), size=(4, 8, 8)))
    assert all((gas[name] == 2 * (gas.positions[..., 0] >= 4)).all() for name in gas.registers)
    assert gas.ledger.energy.injected == gas.ledger.energy.present == full // 2


def test_pour_lays_waves_and_leaves_obstacles():
    gas = hl.Gas((32, 32, 32))
    gas["rest"] = 3
    gas.apply(hl.Pour(density=30, waves=(1, 2, 0), ripple=0.2, sway=(0, 0, 0.1)))
    sine = np.sin(2 * np.pi * (gas.positions @ (1, 2, 0)) / 32)
    assert 2 * np.mean(gas["density"] * sine) == pytest.approx(6, rel=0.02)
    assert 2 * np.mean(gas["momentum"][..., 2] * sine) == pytest.approx(3, rel=0.02)
    assert (gas["rest"] == 3).all()


@pytest.mark.parametrize("channel", range(18))
def test_a_fed_jet_is_unbroken_on_every_channel(channel):
    hop = hl.Gas.channels[channel]
    fed, laid = (hl.Gas((32, 32, 32), "open", collisions=0) for _ in range(2))
    fed.schedule(hl.Jet((15, 16.5, 16), hop * 0.1, 3, 7), 0, every=1)
    one_sheet = fed.ledger.mass.present
    fed.step(4)
    laid.apply(hl.Jet((15, 16.5, 16), hop, 3, 7, length=5))
    assert np.array_equal(fed["moving"], laid["moving"])
    assert (
        fed["moving"][channel].sum()
        == 5 * one_sheet
        == pytest.approx(5 * 7 * np.pi * 9 * np.linalg.norm(hop) / 2, rel=0.2)
    )


def test_light_is_a_beam_with_a_direction_and_a_bath_without():
    gas = hl.Gas((8, 8, 8))
    gas.apply(hl.Light(direction=(0, 0, -1), photons=3, frequency=4))
    assert gas["photons"][17, 3].sum() == gas["photons"].sum() == 3 * 64
    gas.apply(hl.Light((0, 0, 0), radius=1.5, photons=2))
    assert gas["photons"][:, 0].sum(axis=(1, 2, 3)).tolist() == [2 * 13] * 18
    gas.apply(hl.Light(photons=1, frequency=2))
    assert (gas["photons"][:, 1] == 1).all()


@pytest.mark.parametrize("direction", [(1, 0, 0), (0, -1, 1), (0.1, 0, -3)])
def test_a_thrown_ball_hits_its_target(direction):
    gas = hl.Gas((32, 32, 32), "open", collisions=0)
    gas["rest"] = 1
    gas.apply(hl.Throw((16, 14, 18), direction, radius=2, quanta=50, hops=4))
    assert set(np.unique(gas["density"])) == {1, 50}
    gas.step(4)
    assert np.average(gas.positions, AXES, gas["moving"].sum(axis=0)[..., None].repeat(3, -1)).tolist() == [16, 14, 18]


def test_fill_sets_only_the_channels_and_frequencies_named():
    gas = hl.Gas((4, 4, 4))
    gas.apply(hl.Fill(moving=1, photons=1, delayed=(2, 3), phase=3))
    gas.apply(hl.Fill(moving=9, photons=np.arange(2), rest=4, channel=5, frequency=3))
    moving, photons = np.ones(gas.shape_of("moving")), np.ones(gas.shape_of("photons"))
    moving[5], photons[5, 2] = 9, np.arange(2)
    assert np.array_equal(gas["moving"], moving)
    assert np.array_equal(gas["photons"], photons)
    assert [np.unique(gas[name]).tolist() for name in ("delayed", "rest", "phase")] == [[2, 3], [4], [3]]


def test_a_swirl_turns_round_its_axis_even_across_an_edge():
    middle, corner = hl.Gas((16, 16, 16)), hl.Gas((16, 16, 16))
    for gas, center in ((middle, None), (corner, (0, 0, 0))):
        gas["parked"] = 1
        gas.apply(hl.Fill("ball", center=center, radius=5, parked=9, swirl=(-1, 0, 0)))
    spin = middle["angular_momentum"].sum(axis=AXES)
    assert spin[0] < -5000
    assert spin[1] == spin[2] == 0
    assert middle["parked"].min() == 1
    assert np.array_equal(np.roll(corner["parked"], (8, 8, 4), (1, 2, 3)), middle["parked"])


def test_a_fill_pulses_a_gas_too():
    gas = hl.Gas((4, 4, 4))
    gas.schedule(hl.Fill(rest=100, excitation=0, period=4), 0, every=1)
    gas.step(4)
    assert (gas.series["rest"] / 32).tolist() == [100, 60, 20, 60, 100]


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (lambda: hl.Pour(velocity=(1, 1, 0)), "no gas flows that fast"),
        (lambda: hl.Pour(density=600, velocity=(1.9, 0, 0)), "use a density of at most"),
        (lambda: hl.Pour(ripple=0.1), "need waves"),
        (lambda: hl.Pour(velocity=(0.1, 0)), "a list of 3"),
        (lambda: hl.Jet((99, 0, 0), (1, 0, 0)), "holds no site"),
        (lambda: hl.Jet((0, 0), (1, 0, 0)), "needs 3 coordinates"),
        (lambda: hl.Jet((0, 0, 0), (0, 0, 0)), "must not be zero"),
        (lambda: hl.Light((1, 0, 0), radius=0), "holds no site"),
        (lambda: hl.Light(frequency=5), "from 1 to 4"),
        (lambda: hl.Fill(quanta=3), "this gas has no quanta"),
        (lambda: hl.Fill(rest=3, channel=2), "need one of"),
        (lambda: hl.Fill(moving=3, channel=2, swirl=(0, 0, 1)), "give one of them"),
        (lambda: hl.Fill(moving=3, frequency=2), "needs photons"),
        (lambda: hl.Fill(phase=np.array(4)), "phase must be"),
        (lambda: hl.Fill(moving=np.ones(5, int)), "does not broadcast"),
        (lambda: hl.Weave("3_1"), "not on this gas"),
    ],
)
def test_a_bad_action_is_refused_and_changes_nothing(action, words):
    gas = hl.Gas((8, 8, 8), "open")
    with pytest.raises(hl.HopfloomError, match=words):
        gas.apply(action())
    assert not gas.events


def test_a_field_refuses_what_belongs_to_a_gas():
    for action, words in ((hl.Fill(rest=1), "this field has no rest"), (hl.Pour(), "acts on a gas")):
        with pytest.raises(hl.HopfloomError, match=words):
            hl.Field(size=(4, 4, 4)).apply(action)
