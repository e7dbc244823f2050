"""Comparing two futures, and following one node through time."""

import numpy as np
import pytest

import hopfloom as hl

SPREADING = """
ink: float32 = 0
@stage
def spread(old, new):
    new.ink = old.ink / 2
"""


@pytest.fixture
def world():
    world = hl.Field("oct8", size=(40, 40))
    world.step(30)
    return world


def throw(world, tick, target=(38, 20)):
    world.seek(tick)
    world.apply(hl.Throw(target, (1, 0), radius=1, hops=0))


def test_the_spread_is_that_of_the_registers_and_goes_round_a_periodic_box(world):
    throw(world, 10, (0, 20))
    other = world.displaced()
    found = hl.compare(world, other, range(25))
    assert (found.first_tick, found.point.tolist(), found.reach[10]) == (10, [0, 20], 1)
    assert (world.tick, world.last_tick, other.tick, other.last_tick) == (10, 10, 10, 30)
    for tick in found.ticks.tolist():
        world.seek(tick)
        other.seek(tick)
        assert found.nodes[tick] == np.any([world[name] != other[name] for name in world.registers], axis=0).sum()
    assert found.reach[24] > 12
    assert "first differs at tick 10, round (0, 20)" in repr(found)


def test_the_displaced_future_is_that_of_the_latest_rewind(world):
    with pytest.raises(hl.HopfloomError, match="rewind, and make an edit"):
        world.displaced()
    throw(world, 30)  # there was no rewind, so the other future is the one without it
    assert world.displaced().events == []
    throw(world, 10)
    throw(world, 15)
    assert [event.tick for event in world.displaced().events] == [30]
    throw(world, 12)
    assert [event.tick for event in world.displaced().events] == [10, 15]
    world.undo()
    assert [event.tick for event in world.displaced().events] == [30]


def test_unrelated_worlds_are_compared_from_tick_0_and_a_setting_counts_by_its_effect():
    a, b = (hl.Field("oct8", size=(40, 40), dissipation=dissipation) for dissipation in (1, 9))
    assert hl.compare(a, b, range(5)).first_tick is None
    throw(a, 0)
    assert hl.compare(a, b, range(5)).first_tick == 0


def test_a_body_counts_though_it_lies_between_the_nodes():
    world = hl.Pulse(level=4)
    world.step(3)
    world.apply(hl.AddBody((5, 9)))
    found = hl.compare(world, world.displaced(), [2, 3])
    assert (found.nodes.tolist(), found.point.tolist()) == ([0, 1], [5, 9])


def test_a_tolerance_lets_a_small_difference_pass():
    world = hl.Automaton(SPREADING, "oct8", (8, 8))
    world["ink"] = 1
    assert hl.compare(world, world.displaced(), range(4), tolerance=0.25).nodes.tolist() == [64, 64, 0, 0]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: hl.Pulse(level=4), "kinds differ: field against pulse"),
        (lambda: hl.Field("oct8", size=(40, 42)), "boxes differ: oct8 40×40, periodic against oct8 40×42"),
        (lambda: "smash", "the world must be"),
    ],
)
def test_worlds_that_cannot_be_compared_are_refused(world, make, cause):
    with pytest.raises(hl.HopfloomError, match=cause):
        hl.compare(world, make())


def test_a_follower_takes_on_edits_and_undo(world):
    follower = world.fork()
    for change, departure in ((lambda: throw(world, 10), 10), (lambda: world.step(9), 11), (world.undo, 10)):
        change()
        assert follower.history.follow(world.history) == departure
        follower.seek(world.last_tick)
        world.seek(world.last_tick)
        assert follower.digest() == world.digest()


def test_a_probe_sees_a_ball_pass(world):
    throw(world, 5, (10, 20))
    found = hl.probe(world, (20.2, 20), "quanta", ticks=range(30))
    assert np.flatnonzero(found["quanta"]).tolist() == [14, 15, 16]
    assert world.last_tick == 5
    for arguments, cause in ([[(99, 0)], "outside the box"], [[(1, 2, 3)], "point"], [[(1, 2), "hat"], "heat"]):
        with pytest.raises(hl.HopfloomError, match=cause):
            hl.probe(world, *arguments)


@pytest.mark.parametrize(("center", "radius"), [((12, 12, 12), 9), ((2, 22, 12), 9), ((11.5, 11.5, 11.5), 99)])
def test_the_middle_of_a_wide_difference_in_a_periodic_box(center, radius):
    a, b = (hl.Field(size=(24, 24, 24), boundary="periodic") for _ in range(2))
    b.apply(hl.Fill("ball", center=center, radius=radius, heat=500))
    assert hl.compare(a, b, [0]).point == pytest.approx(center)
