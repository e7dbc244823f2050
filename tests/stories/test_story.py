"""The field's story: its events, its lifelines and its causes."""

import functools
import json
import pickle

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

import hopfloom as hl
from hopfloom._native import nearest_points
from hopfloom.stories.chronicle import FLICKER
from hopfloom.stories.naming import name_of


def retied():
    field = hl.Field(size=(48, 48, 40))
    field.apply(hl.Weave("10_124"))
    field.step(5)
    field.apply(hl.Throw((34, 21, 19), (0, 1, 1), 3.8, 119))
    field.seek(60)
    return field


@functools.cache
def smash_story():
    return hl.story(hl.open("smash"), until=300)


def random_run(seed):
    rng = np.random.default_rng(seed)
    if seed % 3 == 0:
        lattice, size = [("fcc12", (16, 16, 16)), ("oct8", (24, 24)), ("hex6", (48, 24))][seed // 3 % 3]
        field = hl.Field(lattice, size, "periodic")
        field.apply(hl.Foam(least=10, most=20, chance=0.05, seed=seed))
    else:
        field = hl.Field(size=(48, 48, 40))
        field.apply(hl.Weave(["hopf:4", "10_124", "borromean"][seed % 4 % 3], quanta=int(rng.integers(60, 161))))
        for target in rng.choice(field.grid.points(hl.topology(field).nodes), 2):
            field.step(3)
            field.apply(hl.Throw(tuple(target), tuple(rng.choice(field.grid.ports)), 3, int(rng.integers(30, 200))))
    field.seek(100)
    return field


def test_a_hit_reties_a_knot():
    story = hl.story(retied())
    woven, cut, reconnected = story.events
    assert (woven.tick, woven.kind, woven.sources, woven.results, woven.after) == (0, "woven", [], [0], ["10_124"])
    assert (cut.tick, cut.kind, cut.sources, cut.results, cut.cause) == (16, "cut", [0], [], "throw at tick 5")
    assert (reconnected.kind, reconnected.before, reconnected.after) == ("reconnected", ["10_124"], ["3_1"])
    assert str(reconnected) == "tick 34: 10_124 became 3_1"
    assert np.linalg.norm(np.subtract(cut.point, (34, 21, 19))) < 7

    (life,) = story.lifelines
    assert (life.first, life.last, life.names, life.cuts) == (0, 60, {0: "10_124", 34: "3_1"}, [range(16, 34)])
    assert [story.strands_at(tick) for tick in (15, 16, 33, 34, 61)] == [[0], [], [], [0], []]
    assert story.counts == {"woven": 1, "formed": 0, "cut": 1, "healed": 0, "reconnected": 1, "vanished": 0}
    assert str(cut) in repr(story)
    assert reconnected.words in story._repr_html_()
    assert json.loads(json.dumps(story.to_dict()))["lifelines"][0]["cuts"] == [[16, 33]]
    assert pickle.loads(pickle.dumps(story)) == story


def test_two_fibres_are_spliced_and_the_link_is_named_with_its_third():
    field = hl.Field(size=(48, 48, 40))
    field.apply(hl.Weave("hopf:8"))
    field.step()
    field.apply(hl.Throw((21, 14, 17), (1, 0, 1), 3.1, 153))
    field.seek(90)
    story = hl.story(field)
    assert str(story.events[-1]) == "tick 69: L6n1 became L4a1 (strands 0, 5 and 7)"
    assert story.events[-1].results == story.strands_at(90)
    assert hl.topology(field).groups[0].link.name == "L4a1"
    assert sorted(story.lifelines[k].last for k in (5, 7)) == [68, 90]


@pytest.mark.parametrize("seed", range(9))
def test_the_strands_of_the_story_are_those_of_topology_but_for_flickers(seed):
    """A strand counts as settled once it has kept its nodes for so long that it can be no flicker."""
    field = random_run(seed)
    story, seen = hl.story(field), []
    for tick in range(101):
        field.seek(tick)
        seen.append({strand.nodes.tobytes(): strand for strand in hl.topology(field).strands})
    settled = [{} for _ in seen]
    for start in range(len(seen) - FLICKER + 1):
        for key in set.intersection(*map(set, seen[start : start + FLICKER])):
            for tick in range(start, start + FLICKER):
                settled[tick][key] = seen[tick][key]

    for tick, strands in enumerate(seen):
        told = sorted(story.lifelines[k].name_at(tick) for k in story.strands_at(tick))
        assert len(settled[tick]) <= len(told) <= len(strands)
        assert told == sorted(map(name_of, strands.values())) or len(settled[tick]) < len(strands)
    assert story.events
    assert [event.tick for event in story.events] == sorted(event.tick for event in story.events)


def dense_foam(seed):
    field = hl.Field("oct8", (32, 32))
    field.apply(hl.Foam(most=255, seed=seed))
    return field


def vortex_tangle(seed):
    fluid = hl.Automaton("superfluid", size=(20, 20, 20), boundary="wall", damping=0.05)
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(2, *fluid.grid.shape)), (0, 2, 2, 2))
    fluid["re"], fluid["im"] = noise / np.hypot(*noise)
    return fluid


@pytest.mark.parametrize(
    ("make", "seed", "ticks"), [(dense_foam, 0, 60), (dense_foam, 1, 60), (dense_foam, 2, 60), (vortex_tangle, 1, 150)]
)
def test_a_story_ends_with_exactly_the_strands_that_are_there(make, seed, ticks):
    """At its last tick no strand has yet proved to be a flicker. These worlds have flickers at nearly every tick."""
    world = make(seed)
    teller = hl.Storyteller(world)
    for tick in range(ticks):
        world.seek(tick)
        teller.advance()
        story = teller.story
        told = sorted(story.lifelines[k].name_at(tick) for k in story.strands_at(tick))
        assert told == sorted(map(name_of, hl.topology(world).strands))
    assert make is dense_foam or story.counts["reconnected"] > 10
    assert story == hl.story(world)


def test_a_crowd_of_strands_is_refused():
    noise = hl.Automaton("superfluid", "hex6", size=(512, 256))
    noise.apply(hl.Fill(re=(-1, 1), im=(-1, 1)))
    with pytest.raises(hl.HopfloomError, match=r"at tick 0 there are [\d,]+ strands, .* at most 20,000"):
        hl.story(noise)


def test_the_smash_is_a_tree_from_one_ball():
    story = smash_story()
    assert story.events[0].after == ["link of 24 strands"]
    assert str(story.events[0]) == "tick 0: a link of 24 strands was woven (strands 0 to 23)"
    cuts, broken = [event for event in story.events if event.kind == "cut"], {"throw at tick 20"}
    for cut in cuts:
        assert cut.blame
        assert cut.blame.keys() <= broken
        assert sum(cut.blame.values()) == pytest.approx(1, abs=0.005)
        broken.update(cut.sources)
    assert len(story.strands_at(300)) == 11
    assert "by the throw at tick 20 (61%) and the debris of strand 19 (39%)" in repr(story)


def test_a_strand_that_flickers_is_one_event(smash):
    counts = []
    for tick in range(252, 270):
        smash.seek(tick)
        counts.append(len(hl.topology(smash).strands))
    assert np.count_nonzero(np.diff(counts)) == 9
    assert [(event.tick, event.kind) for event in smash_story().events if event.tick >= 252] == [(253, "cut")]


def test_without_its_cause_a_cut_does_not_happen(smash):
    strands, events = hl.topology(smash).strands, smash_story().events

    def is_closed(field, strand, tick):
        field.seek(tick)
        return any(np.array_equal(found.nodes, strand.nodes) for found in hl.topology(field).strands)

    by_debris = [event for event in events if isinstance(event.cause, int) and len(event.blame) == 1]
    assert len(by_debris) >= 4
    for cut in by_debris:
        field, victim = smash.fork(), strands[cut.sources[0]]
        assert (is_closed(field, victim, cut.tick - 1), is_closed(field, victim, cut.tick)) == (True, False)
        field.seek(next(event.tick for event in events if event.sources == [cut.cause]))
        quanta = field["quanta"].copy()
        quanta.flat[strands[cut.cause].nodes] = 0
        field["quanta"] = quanta
        assert is_closed(field, victim, cut.tick)

    assert events[1].cause == "throw at tick 20"
    smash.unschedule("throw")
    assert is_closed(smash, strands[events[1].sources[0]], events[1].tick)


def test_of_two_throws_the_one_that_hits_is_blamed():
    field = retied()
    field.seek(5)
    field.undo()
    field.apply(hl.Throw((4, 4, 4), (1, 1, 0), 1))
    field.apply(hl.Throw((34, 21, 19), (0, 1, 1), 3.8, 119))
    assert hl.story(field, 20).events[1].blame == {"throw #2 at tick 5": 1}


def test_a_towed_knot_keeps_its_id():
    story = hl.story(hl.open("knot-on-knot"), 100)
    assert [(event.kind, event.cause) for event in story.events[2:]] == [("cut", "tow from tick 10"), ("cut", 0)]
    assert len(story.lifelines) == 2


def test_edits_cut_and_remove_strands():
    field = hl.Field(size=(48, 48, 40))
    field.apply(hl.Weave("borromean"))
    field.step(2)
    field.apply(hl.Clear("disc", center=tuple(hl.topology(field).strands[1].points[0]), radius=1))
    field.step()
    field.apply(hl.Clear())
    field.step()
    field.apply(hl.Weave("borromean"))
    story = hl.story(field)
    assert [(event.tick, event.kind, event.sources + event.results, event.cause) for event in story.events] == [
        (0, "woven", [0, 1, 2], "weave at tick 0"),
        (2, "cut", [1], "clear at tick 2"),
        (3, "vanished", [0], "clear at tick 3"),
        (3, "vanished", [2], "clear at tick 3"),
        (4, "woven", [3, 4, 5], "weave at tick 4"),
    ]
    assert story.events[0].after == ["L6a4"]
    assert story.lifelines[0].last == 2


def test_a_knot_that_is_cleared_for_another_has_vanished():
    field = hl.Field(size=(48, 48, 40))
    field.apply(hl.Weave("3_1"))
    field.step(3)
    field.apply(hl.Clear())
    field.apply(hl.Weave("4_1"))
    assert [str(event) for event in hl.story(field).events[1:]] == [
        "tick 3: strand 0 (3_1) vanished, by the clear at tick 3",
        "tick 3: 4_1 was woven (strand 1)",
    ]


def test_writing_a_whole_register_is_blamed_only_where_it_changes_something():
    field = retied()
    for tick in (5, 16, 34):
        field.seek(tick)
        quanta = field["quanta"].copy()
        quanta[0, 0, 0] += 1
        field["quanta"] = quanta
    field.seek(60)
    assert hl.story(field) == hl.story(retied())

    spin = field["spin"].copy()
    spin.flat[hl.topology(field).nodes[0]] = 0
    field["spin"] = spin
    assert str(hl.story(field).events[-1]) == "tick 60: strand 0 (3_1) was cut by the change of spin at tick 60"


def test_a_short_piece_of_a_knot_that_closes_is_a_reconnection():
    field = hl.Field(size=(48, 48, 40))
    field.apply(hl.Weave("8_19"))
    field.step(5)
    field.apply(hl.Throw((43, 36, 27), (0, 1, -1), 1.69, 116))
    field.seek(49)
    story = hl.story(field)
    assert str(story.events[-1]) == "tick 42: 8_19 became 0_1"
    ring = hl.topology(field).nodes
    field.seek(0)
    assert np.isin(hl.topology(field).nodes, ring).mean() < 0.25


@pytest.mark.parametrize("period", [None, (9.0, 3.0, 20.0)])
def test_the_nearest_points_are_those_of_scipy(period):
    points, queries = np.random.default_rng(0).random((2, 30, 3)) * (9, 3, 20)
    expected, numbers = KDTree(points, boxsize=period).query(queries, distance_upper_bound=2)
    distances, nearest = nearest_points(points, queries, 2, period)
    assert nearest.tolist() == np.where(np.isfinite(expected), numbers, -1).tolist()
    assert distances == pytest.approx(np.minimum(expected, 2))


def test_a_world_without_strands_is_refused():
    with pytest.raises(hl.HopfloomError, match="one with strands"):
        hl.story(hl.Gas(size=(16, 16, 16)))
    with pytest.raises(hl.HopfloomError, match="until"):
        hl.story(retied(), -1)


def test_the_story_belongs_to_the_run(tmp_path):
    field = retied()
    first = hl.story(field)
    field.seek(10)
    assert hl.story(field) == first
    assert (field.tick, field.last_tick) == (10, 60)
    field.apply(hl.Clear())
    assert hl.story(field) != first
    field.undo()
    hl.save(field, tmp_path / "run.hopf")
    assert hl.story(field) == first == hl.story(hl.open(tmp_path / "run.hopf"))


@pytest.mark.parametrize("seed", [1, 3])
def test_a_storyteller_keeps_up_with_any_edits(seed):
    rng, field = np.random.default_rng(seed), random_run(seed)
    teller = hl.Storyteller(field)
    for turn in range(8):
        field.seek(int(rng.integers(field.last_tick + 1)))
        throw = hl.Throw(tuple(field.grid.center), tuple(rng.choice(field.grid.ports)), 4, 150)
        [lambda: field.apply(throw), field.undo, lambda: field.schedule(throw, field.tick + 2, every=9)][turn % 3]()  # noqa: B023
        field.seek(max(90, field.tick))
        teller.advance(int(rng.integers(60)))
        if turn % 2:
            while not teller.advance(7):
                pass
            assert teller.story == hl.story(field)


def test_a_storyteller_redoes_little_and_keeps_little():
    field = retied()
    field.seek(1000)
    teller = hl.Storyteller(field)
    assert teller.advance()
    assert len(teller._checkpoints) < 30
    assert teller._fork.keyframe_bytes == field.keyframe_bytes
    field.seek(900)
    field.apply(hl.Clear())
    assert not teller.advance(0)
    assert 880 <= teller.tick < 900
    assert teller.advance()
    assert str(teller.story.events[-1]) == "tick 900: strand 0 (3_1) vanished, by the clear at tick 900"
