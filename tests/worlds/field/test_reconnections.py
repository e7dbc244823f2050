"""The scenes in which strands reconnect do what their captions say, and the search that found them runs."""

import runpy
import sys
from pathlib import Path

import hopfloom as hl
from hopfloom import sweeps
from hopfloom.sweeps.plans import carry_out


def loops_at(world, tick):
    """The name of each closed strand, by its nodes."""
    world.seek(tick)
    return {frozenset(strand.nodes): strand.label for strand in hl.topology(world).strands}


def test_a_knot_is_retied_as_a_trefoil():
    world = hl.open("retie")
    names = [list(loops_at(world, tick).values()) for tick in (28, 29, 42, 43)]
    assert names == [["10_124"], [], [], ["3_1"]]
    assert loops_at(world, 43) == loops_at(world, 1000)


def test_two_rings_are_spliced_into_one():
    world = hl.open("splice")
    woven, before, after = (loops_at(world, tick).keys() for tick in (0, 86, 87))
    (new,) = after - before
    assert (len(woven), len(before), before <= woven) == (8, 3, True)
    assert sum(len(new & ring) > len(new) / 4 for ring in woven) == 2
    assert loops_at(world, 1000).keys() == after
    assert (hl.topology(world).linking != 0).sum() == 4 * 3


def test_rings_grow_from_foam():
    world = hl.open("foam-rings")
    assert world["quanta"].max() == 1
    at_first, grown = loops_at(world, 0), loops_at(world, 600)
    assert sorted(name.split()[0] for name in grown.values()) == ["0_1", "0_1", "winding"]
    assert not at_first.keys() & grown.keys()
    assert loops_at(world, 3000) == grown


def test_the_example_knows_each_scene_for_what_it_is(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["reconnections.py", "1"])
    monkeypatch.setattr(
        sweeps, "outcomes", lambda plan, runs, *_: ((r.key, carry_out(r, plan.shared, 1)) for r in runs)
    )
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "reconnections.py"))
    assert list(example["table"]["error"]) == [""]
    outcomes = []
    for scene, _, measure in example["searches"].values():
        world = hl.open(scene)
        world.seek(world.notes.ticks)
        outcomes.append(measure(world)["outcome"])
    assert outcomes == ["retied", "spliced", "a ring"]
