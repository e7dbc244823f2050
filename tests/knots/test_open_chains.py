"""Open or closed, the vote, and the knotted core."""

from pathlib import Path

import numpy as np
import pytest

import hopfloom as hl
from hopfloom import _native
from hopfloom.files.recipes import action_from
from hopfloom.knots import closing
from hopfloom.knots.geometry import edge_lengths, resample
from hopfloom.knots.naming import name_knot

MOLECULES = Path(__file__).parents[3] / "shared" / "molecules"


def ring(name, points=120):
    (curve,) = hl.curves(name)
    return resample(curve, edge_lengths(curve).sum() / (points - 0.5))


def with_tails(name, points=120, tail=25):
    """A knot that is cut at its outermost point, with both ends led away from it."""
    curve = ring(name, points)
    curve -= curve.mean(axis=0)
    curve = np.roll(curve, -np.linalg.norm(curve, axis=1).argmax(), axis=0)[1:]
    along, out = curve[0] - curve[-1], curve[0] + curve[-1]
    along, out = along / np.linalg.norm(along), out / np.linalg.norm(out)
    steps = np.median(edge_lengths(curve)) * np.arange(1, tail + 1)[:, None]
    return np.vstack(
        [curve[0] + steps[::-1] * (0.8 * out + 0.6 * along), curve, curve[-1] + steps * (0.8 * out - 0.6 * along)]
    )


def walk(seed, count):
    """Unit steps that are drawn back to the origin, so that they tangle."""
    random, points = np.random.default_rng(seed), [np.zeros(3)]
    for step in random.normal(size=(count - 1, 3)):
        step -= 0.25 * points[-1]
        points.append(points[-1] + step / np.linalg.norm(step))
    return np.array(points)


@pytest.mark.parametrize("name", ["3_1", "3_1*", "4_1", "5_2", "8_19"])
def test_an_open_chain_carries_its_vote_and_is_never_certain(name, tmp_path):
    np.savetxt(tmp_path / "chain.txt", chain := with_tails(name))
    knot, closed = hl.identify(chain), hl.identify(name)
    assert (knot.name, knot.hand, knot.certain) == (closed.name, closed.hand, False)
    assert knot.votes[0] == (knot.name, knot.hand, knot.share)
    assert knot.share > 0.5
    assert 0.8 < sum(vote.share for vote in knot.votes) < 1.001
    assert "open" in repr(knot)
    assert hl.identify(tmp_path / "chain.txt").votes == knot.votes


def test_no_majority_is_reported():
    knot = next(knot for seed in range(50) if (knot := hl.identify(walk(seed, 200), closed=False)).share <= 0.5)
    assert "no majority" in knot.label
    assert f"{knot.votes[1].name}" in knot.label
    assert [vote.share for vote in knot.votes] == sorted((vote.share for vote in knot.votes), reverse=True)


@pytest.mark.parametrize("seed", range(6))
def test_sharing_work_among_closures_changes_none_of_them(seed):
    chain = closing.chain_polygon(walk(seed, 100))[0]
    codes, hashes, of_closure = closing._close(chain, 50)
    chain = chain - chain.mean(axis=0).astype(np.int32)
    closures = (np.linalg.norm(chain, axis=1).max() + 100) * closing._closures(50)
    for closure, index in zip(closures.astype(np.int32), of_closure, strict=True):
        alone = name_knot(np.vstack([chain, closure]))
        assert closing.type_of(alone) == closing.type_of(closing._named(codes[index]))
        assert _native.alexander_hash(*alone.diagram) == hashes[index]


@pytest.mark.skipif(not MOLECULES.is_dir(), reason="needs the shared inputs")
def test_a_shallow_knot_has_the_shares_that_topoly_gives():
    votes = hl.identify(MOLECULES.parent / "inputs" / "open-shallow.txt").votes
    assert {vote.name: vote.share for vote in votes} == pytest.approx({"0_1": 0.7, "3_1": 0.3}, abs=0.06)


def test_a_chain_on_a_lattice_is_voted_on_exactly():
    field = hl.Field()
    field.apply(hl.Weave("5_2"))
    points = hl.topology(field).strands[0].points
    assert hl.identify(points).certain
    knot = hl.identify(np.roll(points, -points[:, 0].argmax(), axis=0)[2:-2])
    assert (knot.name, knot.certain) == ("5_2", False)


@pytest.mark.parametrize("name", ["3_1", "4_1", "5_1", "6_2"])
def test_gaps_cut_in_a_chain_give_no_wrong_name(name):
    random, whole, named = np.random.default_rng(len(name) + int(name[0])), with_tails(name), 0
    for _ in range(40):
        keep = np.ones(len(whole), bool)
        keep[1 : random.integers(1, 25)] = keep[-random.integers(1, 25) : -1] = random.random() < 0.5  # straight tails
        for start in random.integers(26, len(whole) - 32, random.integers(1, 4)):
            keep[start : start + random.integers(1, 5)] = False
        chain = whole[keep] @ np.linalg.qr(random.normal(size=(3, 3)))[0] * random.uniform(0.1, 10)
        if hl.identify(chain, closed=False).name == name:  # or the cut itself has changed the knot
            knot, named = hl.identify(chain), named + 1
            assert (knot.name, knot.certain) == (name, False)
    assert named > 30


def test_one_long_step_does_not_close_a_chain():
    chain = np.delete(with_tails("3_1", tail=12), range(60, 68), axis=0)
    assert edge_lengths(chain)[-1] < 3 * edge_lengths(chain)[:-1].max()
    assert not hl.identify(chain).certain


def test_stick_knots_stay_closed():
    random = np.random.default_rng(0)
    for count in random.integers(3, 30, 300):
        assert not isinstance(hl.identify(random.random((count, 3))), closing.OpenKnot)


def test_doubt_with_different_knots_is_refused_until_it_is_settled():
    def readings(chain):
        return [hl.identify(chain, closed=closed).name for closed in (True, False)]

    chains = (walk(seed, 60) for seed in range(500))
    chain = next(c for c in chains if 1.5 < edge_lengths(c)[-1] < 3 and len(set(readings(c))) == 2)
    for work in (hl.identify, hl.curves, hl.Weave, hl.identify_frames):
        with pytest.raises(hl.HopfloomError, match=r"unclear whether .* closed=True"):
            work(chain)
    for closed, name in zip((True, False), readings(chain), strict=True):
        assert hl.identify(hl.curves(chain, closed=closed)).name == name


@pytest.mark.parametrize("seed", range(8))
def test_the_curve_that_closes_a_chain_is_closed_and_has_its_type(seed):
    chain = walk(seed, 120)
    (curve,) = hl.curves(chain, closed=False)
    knot = hl.identify(curve)
    assert type(knot) is not closing.OpenKnot
    assert knot.jones == hl.identify(chain, closed=False).jones
    assert np.array_equal(curve[: len(chain)], chain)


@pytest.mark.parametrize("closed", [None, True, False])
@pytest.mark.parametrize("points", [12, 200])
@pytest.mark.parametrize("far", [1e4, 1e7, 1e8, 3e8, 1e9, 3e9, 1e12])
def test_a_knot_that_is_closed_far_away_is_never_unknotted(far, points, closed):
    t = np.linspace(0.3, 2 * np.pi - 0.3, points)
    chain = (2 + np.cos(3 * t))[:, None] * np.column_stack([np.cos(2 * t), np.sin(2 * t), 0 * t])
    chain[:, 2] = np.sin(3 * t)
    try:
        name = hl.identify(np.vstack([chain, chain[[-1, 0]] + [far, 0, 0]]), closed=closed).name
    except hl.HopfloomError as error:
        name = "3_1" if far > 1e7 and "too small beside the whole" in str(error) else str(error)
    assert name == "3_1"


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("miss", [1e-7, 1e-8, 3e-9, 1e-9, 3e-10])
def test_a_near_miss_keeps_its_side(miss, closed):
    """Two edges of a flat trefoil pass within a step of the grid, and the side decides whether it is knotted."""
    t = np.linspace(0.05, 2 * np.pi - 0.05, 71)
    chain = np.column_stack([(2 + np.cos(3 * t)) * np.cos(2 * t), (2 + np.cos(3 * t)) * np.sin(2 * t), np.sin(3 * t)])
    over, under = abs(t - np.pi / 6) < 0.2, abs(t - 7 * np.pi / 6) < 0.2
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    for side, name in ((1, "3_1"), (-1, "0_1")):
        chain[over, 2], chain[under, 2] = side * miss, 0
        assert hl.identify(chain @ turn, closed=closed).name == name


def test_several_closed_curves_are_a_link_and_open_ones_are_not():
    assert hl.identify(hl.curves("borromean")).name == "L6a4"
    chains = [with_tails("3_1"), with_tails("4_1") + 500]
    with pytest.raises(hl.HopfloomError, match=r"chain 1 is open.* chain="):
        hl.identify(chains)
    assert hl.identify(chains, chain=2).name == "4_1"
    with pytest.raises(hl.HopfloomError, match="no chain 'C'; its chains are 1, 2"):
        hl.identify(chains, chain="C")


def test_an_open_chain_has_its_own_writhe():
    t = np.linspace(0, 3, 40)
    arc = np.column_stack([np.cos(t), np.sin(t), 0 * t])
    assert hl.identify(arc).writhe == 0
    chain = with_tails("3_1", 300)
    edges, middles = np.diff(chain, axis=0), (chain[1:] + chain[:-1]) / 2
    apart = middles[:, None] - middles
    density = (np.cross(edges[:, None], edges) * apart).sum(axis=2) / (np.linalg.norm(apart, axis=2) + 1e-9) ** 3
    assert hl.identify(chain).writhe == pytest.approx(density.sum() / (4 * np.pi), abs=0.02)


def test_the_core_is_where_the_knot_is():
    chain = with_tails("4_1", 100, tail=80)
    (row,) = hl.identify_frames(chain).itertuples()
    assert 70 < row.core_start < 115 < 145 < row.core_end < 190
    assert hl.identify(chain[row.core_start - 20 : row.core_end + 20], closed=False).name == "4_1"


@pytest.mark.parametrize("shift", range(0, 300, 43))
def test_the_core_of_a_ring_does_not_depend_on_where_it_starts(shift):
    loop = resample(with_tails("3_1", 60, tail=80), 1)
    loop = resample(loop, edge_lengths(loop).sum() / 299.5)
    (plain,), (rolled,) = (hl.identify_frames(np.roll(loop, k, axis=0)).itertuples() for k in (0, shift))
    assert rolled.certain
    assert plain.core_end - plain.core_start < 70
    for found, wanted in ((rolled.core_start, plain.core_start), (rolled.core_end, plain.core_end)):
        assert abs((found - shift - wanted + 150) % 300 - 150) < 15


def test_a_weave_takes_one_chain_of_one_frame(tmp_path):
    frames = np.array([with_tails("3_1"), with_tails("4_1")])
    field = hl.Field()
    field.apply(action := hl.Weave(frames, frame=1, chain=1, closed=False))
    assert hl.topology(field).summary == "4_1"
    assert action.plain().keys() == {"curves"}
    np.savetxt(tmp_path / "half.txt", ring("3_1")[:-9])
    (tmp_path / "scene.toml").write_text('[[actions]]\ndo = "weave"\ncurves = "half.txt"\nclosed = true\nframe = 0')
    assert hl.topology(hl.open(tmp_path / "scene.toml")).summary == "3_1"


def test_a_weave_that_was_stored_without_closed_has_its_ends_joined():
    chains = (walk(seed, 60) for seed in range(500))
    chain = next(c for c in chains if hl.identify(c, closed=True).name != hl.identify(c, closed=False).name)
    action = action_from({"do": "weave", "keys": {"curves": [chain]}})
    assert hl.identify(action.curves).jones == hl.identify(chain, closed=True).jones


@pytest.mark.parametrize("seed", range(30))
def test_native_closures_refuse_what_they_cannot_use(seed):
    random = np.random.default_rng(seed)
    chain, rays = (
        random.integers(-(size := random.choice([2, 2**27, 2**31 - 1])), size, (30, 3), np.int32) for _ in "ab"
    )
    try:
        count = len(_native.close_chain(chain, rays)[2]) * 3
    except ValueError:
        count = len(rays)
    assert count == len(rays)


@pytest.mark.skipif(not MOLECULES.is_dir(), reason="needs the shared proteins")
@pytest.mark.parametrize(
    ("file", "chains"),
    [
        ("1j85.pdb", [(156, "3_1")]),
        ("1j85.cif", [(156, "3_1")]),
        ("4ypz.pdb", [(236, "3_1")]),
        ("4hhb.pdb", [(141, "0_1"), (146, "0_1")] * 2),
        ("1o90_A.xyz", [(368, "3_1")]),
        ("3kzk_A.xyz", [(334, "3_1")]),
        ("4l4q_A.xyz", [(402, "3_1")]),
        ("1pvv_A.xyz", [(313, "0_1")]),
    ],
)
def test_real_proteins(file, chains):
    table = hl.identify_frames(MOLECULES / file)
    assert list(zip(table.points, table.knot, strict=True)) == chains
    assert not table.certain.any()
    if file.startswith("1j85"):
        assert table.hand[0] == hl.identify("braid:1,1,1").hand
    if file.endswith(".xyz"):
        assert hl.identify(np.loadtxt(MOLECULES / file)).votes == hl.identify(MOLECULES / file).votes
    field = hl.Field()
    field.apply(hl.Weave(MOLECULES / file, chain=table.chain[0]))
    assert hl.topology(field).strands[0].knot.name == chains[0][1]
