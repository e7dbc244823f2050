"""What each of the sixteen flags does, on a few sites. test_gas_law.py holds every kernel to these same bits."""

import numpy as np
import pytest

import hopfloom as hl

EAST, NORTH, WEST = 6, 7, 15
HERE, AHEAD, BEYOND, ASIDE = (4, 6, 6), (6, 6, 6), (8, 6, 6), (6, 8, 6)


def run(sites, ticks=1, seed=0, **settings):
    gas = hl.Gas((12, 12, 12), seed=seed, **{"collisions": 0, "absorption": 0, "decay": 0, **settings})
    for site, values in sites.items():
        gas.apply(hl.Fill("ball", center=site, radius=0, **values))
    gas.step(ticks)
    return gas


def at(gas, register, site):
    x, y, z = site
    return gas[register][..., z, y, x // 2]


def light(frequency=1):
    return {"photons": 100, "channel": EAST, "frequency": frequency}


PACKET = {"moving": 20, "channel": EAST}


def test_scatter_turns_its_share_of_light_but_only_in_matter():
    in_matter = [
        at(run({HERE: light(), AHEAD: {"rest": 1}}, seed=k, scatter=64), "photons", AHEAD)[:, 0] for k in range(30)
    ]
    assert {bins[EAST] for bins in in_matter} <= {75, 100}
    assert len({np.delete(bins, EAST).argmax() for bins in in_matter}) > 10
    assert at(run({HERE: light()}, scatter=256), "photons", AHEAD)[EAST, 0] == 100


def test_scatter_inward_turns_light_to_the_densest_neighbour():
    gas = run({HERE: light(), AHEAD: {"rest": 1}, ASIDE: {"rest": 9}, BEYOND: {"rest": 8}}, scatter_inward=128)
    assert at(gas, "photons", AHEAD)[[EAST, NORTH], 0].tolist() == [50, 50]


@pytest.mark.parametrize(("frequency", "channel"), [(1, NORTH), (2, NORTH), (3, WEST), (4, WEST)])
def test_spectral_split_sends_low_frequencies_in_and_high_ones_out(frequency, channel):
    gas = hl.Gas((12, 12, 12), absorption=0, scatter=256, spectral_split=2)
    gas["rest"] = 5
    gas.apply(hl.Fill("ball", center=ASIDE, radius=0, rest=9))
    gas.apply(hl.Fill("ball", center=HERE, radius=0, rest=0, **light(frequency)))
    gas.step()
    assert at(gas, "photons", AHEAD)[channel, frequency - 1] == 100


@pytest.mark.parametrize(("level", "arrives"), [(9, 0), (10, 20)])
def test_avoid_crowds_turns_mass_away(level, arrives):
    gas = run({HERE: PACKET, AHEAD: {"rest": 9}}, avoid_crowds=level)
    assert (at(gas, "moving", AHEAD).sum(), gas["moving"].max()) == (arrives, 20)


@pytest.mark.parametrize(("level", "site"), [(9, ASIDE), (10, BEYOND)])
def test_seek_crowds_turns_mass_to_the_densest_neighbour(level, site):
    gas = run({AHEAD: PACKET, BEYOND: {"rest": 9}, ASIDE: {"rest": 30}}, seek_crowds=level)
    assert at(gas, "moving", site).sum() == 20


def test_clockwork_ignores_the_seed():
    def moving(seed, clockwork):
        return run({HERE: {"rest": 200}}, 5, seed, boil=40, collisions=8, clockwork=clockwork)["moving"]

    assert np.array_equal(moving(1, True), moving(2, True))
    assert not np.array_equal(moving(1, False), moving(2, False))


@pytest.mark.parametrize(("excitation", "boiled", "left"), [(4, 0, 4), (7, 10, 2)])
def test_emission_cost_is_needed_and_spent(excitation, boiled, left):
    gas = run({HERE: {"rest": 10, "excitation": excitation}}, boil=256, emission_cost=5)
    assert (gas["moving"].sum(), at(gas, "excitation", HERE)) == (boiled, left)
    assert gas.ledger.energy.exchanged == excitation - left


def test_kick_cost_buys_one_moving_quantum_a_tick():
    gas = run({HERE: {"rest": 10, "excitation": 11}}, 5, kick_cost=3)
    assert (gas["moving"].sum(), at(gas, "rest", HERE), at(gas, "excitation", HERE)) == (3, 7, 2)


@pytest.mark.parametrize(("excitation", "bound", "left"), [(2, 0, 2), (4, 20, 1)])
def test_bind_cost_brings_arrivals_to_rest(excitation, bound, left):
    gas = run({HERE: PACKET, AHEAD: {"excitation": excitation}}, bind_cost=3)
    assert (at(gas, "rest", AHEAD), at(gas, "excitation", AHEAD)) == (bound, left)
    assert gas.ledger.momentum.exchanged == (2 * bound, 0, 0)


@pytest.mark.parametrize(
    ("flag", "target"),
    [
        ("light_blocks", {"cadence": 7}),
        ("channel_limit", {"moving": 7, "channel": EAST}),
        ("arrival_limit", {"rest": 7}),
    ],
)
@pytest.mark.parametrize(("level", "bounced"), [(7, 20), (8, 0)])
def test_a_refused_packet_bounces(flag, target, level, bounced):
    gas = run({HERE: PACKET, AHEAD: target}, **{flag: level})
    assert (at(gas, "moving", HERE)[WEST], at(gas, "moving", AHEAD)[EAST]) == (bounced, 20 - bounced)


@pytest.mark.parametrize("obstacle", [{"arrival_limit": 5}, {"friction": 256}])
@pytest.mark.parametrize(("level", "passes"), [(7, 20), (8, 0)])
def test_light_opens_overrides_refusal_and_drag(obstacle, level, passes):
    gas = run({HERE: PACKET, AHEAD: {"rest": 50, "cadence": 7}}, light_opens=level, **obstacle)
    assert at(gas, "moving", AHEAD)[EAST] == passes


def test_boil_limit_stops_boiling_but_not_radiating():
    crowded, free = (run({HERE: {"rest": 10}}, boil=256, radiate=256, boil_limit=level) for level in (10, 11))
    assert (crowded["moving"].sum(), crowded["photons"].sum()) == (0, 10)
    assert (free["moving"].sum(), free["photons"].sum()) == (10, 0)


@pytest.mark.parametrize(("level", "frozen"), [(9, 100), (10, 0)])
def test_nucleation_freezes_light_beside_a_crowd(level, frozen):
    gas = run({HERE: light(2), ASIDE: {"rest": 9}}, nucleation=level, decay=128)
    assert (at(gas, "parked", AHEAD)[EAST], gas.ledger.mass.exchanged) == (frozen, -frozen)


@pytest.mark.parametrize(("level", "raised"), [(30, 30), (31, 0)])
def test_blueshift_spends_excitation_on_frequency(level, raised):
    gas = run({HERE: light(2), AHEAD: {"excitation": 30}}, blueshift=level)
    assert at(gas, "photons", AHEAD)[EAST].tolist() == [0, 100 - raised, raised, 0]
    assert at(gas, "excitation", AHEAD) == 30 - raised


@pytest.mark.parametrize("dwell", [1, 2, 3, 4])
def test_dwell_slows_mass(dwell):
    gas = run({HERE: PACKET}, 2 * dwell, dwell=dwell)
    assert at(gas, "density", BEYOND) == 20
    assert gas["velocity"][gas["density"] > 0][0] == pytest.approx([2 / dwell, 0, 0])
