import re

import numpy as np
import pytest

import hopfloom as hl
from hopfloom import _native
from hopfloom.knots import table, weaving


def names(field):
    return sorted(strand.knot.name for strand in hl.topology(field).strands)


@pytest.mark.parametrize("seed", range(3))
def test_a_tight_polymer_is_inflated_and_keeps_its_knot(seed):
    steps = np.random.default_rng(seed).normal(size=(3000, 3))
    polymer, field = (steps - steps.mean(axis=0)).cumsum(axis=0), hl.Field()
    field.apply(hl.Weave(polymer))
    field.step(50)
    assert field.events[0].edit.memo["inflated"]
    (strand,) = hl.topology(field).strands
    assert strand.knot.jones == hl.identify(polymer).jones
    assert strand.knot.crossings > 0


@pytest.mark.parametrize(("spec", "size"), [("10_100", (8, 8, 8)), ("hopf:96", (60, 60, 40))])
def test_a_refusal_names_a_box_that_works(spec, size):
    with pytest.raises(hl.HopfloomError, match="cannot weave") as refusal:
        hl.Field(size=size).apply(hl.Weave(spec))
    field = hl.Field(size=tuple(map(int, re.search(r"size \((.*)\) works", str(refusal.value))[1].split(","))))
    field.apply(hl.Weave(spec))
    assert len(names(field)) == len(hl.curves(spec))


@pytest.mark.parametrize(
    ("asked", "laid", "check"), [("3_1", "3_1*", "Jones"), ("borromean", "braid:2,-2", "whole link")]
)
def test_the_proof_catches_paths_of_another_type(monkeypatch, asked, laid, check):
    field = hl.Field()
    wrong = weaving.weave(
        field.grid, weaving.Placement(hl.curves(laid), field.grid.center, None, (0, 0, 0)), field.occupied()
    )
    monkeypatch.setattr(_native, "route", lambda *_: wrong.paths)
    monkeypatch.setattr(weaving, "RETRIES", 0)
    with pytest.raises(hl.HopfloomError, match=f"{check}.* would change"):
        field.apply(hl.Weave(asked))


def test_matter_is_overwritten_only_on_request():
    field = hl.Field(size=(40, 40, 40))
    field["quanta"] = 1
    with pytest.raises(hl.HopfloomError, match="set overwrite"):
        field.apply(hl.Weave("3_1"))
    field.apply(hl.Weave("3_1", overwrite=True))
    assert names(field) == ["3_1"]


def test_rotating_never_mirrors():
    for rotate in np.random.default_rng(0).uniform(-180, 180, (5, 3)):
        field = hl.Field(size=(30, 60, 44))
        field.apply(hl.Weave("3_1", rotate=rotate))
        assert hl.topology(field).strands[0].knot.hand == "table"


@pytest.mark.parametrize("direction", [(1, 0, 0), (-1, 1, 0), (1, 2, -1)])
def test_towing_moves_one_object_along_its_line_and_books_nothing(direction):
    field = hl.Field()
    field.apply(hl.Weave("3_1", radius=10, name="moving"))
    field.apply(hl.Weave("4_1", radius=10, center=(15, 15, 15)))
    (still, moving), ledger = hl.topology(field).strands, field.ledger
    field.schedule(hl.Tow(direction, "moving"), 2, every=3, until=50)
    field.step(60)
    after = {strand.knot.name: strand.points for strand in hl.topology(field).strands}
    moved, heading = (after["3_1"] - moving.points).mean(axis=0), direction / np.linalg.norm(direction)
    assert field.ledger == ledger
    assert np.array_equal(after["4_1"], still.points)
    assert moved @ heading > 12
    assert np.linalg.norm(np.cross(moved, heading)) < 1.5


def test_a_tow_stops_at_an_open_edge_and_wraps_at_a_periodic_one():
    for boundary in ("open", "periodic"):
        field = hl.Field(size=(40, 40, 40), boundary=boundary)
        field.apply(hl.Weave("solomon", radius=12))
        linking = hl.topology(field).linking
        field.schedule(hl.Tow((1, 1, 0)), 1, every=1, until=20)
        field.step(30)
        found = hl.topology(field)
        points = np.vstack([strand.points for strand in found.strands])
        assert (names(field), points[:, :2].max(), points[:, 0].min() == 0) == (["0_1"] * 2, 39, boundary != "open")
        assert np.array_equal(found.linking, linking)


def test_a_strand_round_the_box_has_a_winding_and_no_knot():
    field = hl.Field(size=(8, 8, 8), boundary="periodic")
    for k in range(8):
        field.apply(hl.Fill("ball", center=(k, k, 0), radius=0, quanta=9, spin=1))
    (strand,) = hl.topology(field).strands
    assert (strand.winding, strand.knot, hl.topology(field).linking.tolist()) == ((1, 1, 0), None, [[0]])


def test_towing_needs_a_weave():
    with pytest.raises(hl.HopfloomError, match="no weave named 'ring'"):
        hl.Field().apply(hl.Tow((1, 0, 0), "ring"))


def test_knot_on_knot_cuts_both_and_lets_go():
    world = hl.open("knot-on-knot")
    injected = world.ledger.injected
    world.seek(60)
    assert names(world) == ["3_1", "4_1"]
    world.seek(world.notes.ticks)
    assert (names(world), world.ledger.injected) == ([], injected)
    assert not len(world.events[-1].edit.memo["held"])


def test_borromean_rings_part_only_once_one_is_cut():
    cut, whole = hl.open("borromean"), hl.open("borromean", {"throw.tick": 10_000})
    cut.seek(330)
    whole.seek(330)
    staying, towed = sorted((strand.points[:, 0] for strand in hl.topology(cut).strands), key=min)
    assert staying.max() < towed.min()
    assert repr(hl.topology(cut).jones) == "-t^(-1/2) - t^(1/2)"
    assert len(names(whole)) < 3


def test_the_gallery_and_the_trefoil():
    assert names(hl.open("knot-gallery")) == list(table.primes())[:9]
    assert names(hl.open("trefoil")) == ["3_1"]
