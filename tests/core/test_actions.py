import itertools

import numpy as np
import pytest

import hopfloom as hl


def gauss_linking(a, b):
    """The Gauss integral by the midpoint rule, which shares nothing with the product's crossings."""
    da, db = np.roll(a, -1, 0) - a, np.roll(b, -1, 0) - b
    gap = (a + da / 2)[:, None] - (b + db / 2)
    return (np.sum(np.cross(da[:, None], db) * gap, -1) / np.linalg.norm(gap, axis=-1) ** 3).sum() / (4 * np.pi)


def circle(center=(0, 0, 0), axes=(0, 1)):
    points = np.tile(np.array(center, float), (80, 1))
    points[:, axes] += np.column_stack([f(np.linspace(0, 2 * np.pi, 80, endpoint=False)) for f in (np.cos, np.sin)])
    return points


@pytest.mark.parametrize(("count", "size"), [(1, None), (24, None), (96, None), (7, (50, 70, 22))])
def test_hopf_fibres_close_link_once_and_persist(count, size):
    field = hl.Field(size=size)
    field.apply(hl.Weave(f"hopf:{count}", quanta=160))
    before = hl.topology(field).strands
    field.step(400)
    after = hl.topology(field).strands
    assert len(before) == count
    assert [s.nodes.tolist() for s in after] == [s.nodes.tolist() for s in before]
    assert field.ledger.present == field.ledger.injected
    for a, b in itertools.islice(itertools.combinations(after, 2), 0, None, 1 + count**2 // 100):
        assert round(gauss_linking(a.points, b.points)) == 1


def test_beads_move_one_node_a_tick():
    field = hl.Field()
    field.apply(hl.Weave("hopf:1", quanta=100, beads=4))
    nodes = hl.topology(field).strands[0].nodes
    quanta = field["quanta"].ravel()[nodes]
    field.step(7)
    assert (quanta.min(), quanta.max()) == (20, 100)
    assert np.array_equal(field["quanta"].ravel()[nodes], np.roll(quanta, 7))


def test_arrays_are_fitted_to_the_box():
    field, rings = hl.Field(), [circle(), circle((1, 0, 0), (0, 2))]
    field.apply(hl.Weave(rings))
    a, b = (strand.points for strand in hl.topology(field).strands)
    assert np.ptp(np.vstack([a, b]), axis=0).max() > 85
    assert round(gauss_linking(a, b)) == round(gauss_linking(*rings)) != 0


def test_a_weave_goes_round_matter_and_never_over_it():
    field = hl.Field()
    field.apply(hl.Fill("ball", center=(80, 50, 40), radius=0, quanta=77))
    field.apply(hl.Weave("hopf:1"))
    assert (field["quanta"][40, 50, 40], len(hl.topology(field).strands)) == (77, 1)
    field.apply(hl.Fill("ball", center=(80, 50, 40), radius=6, quanta=77))
    with pytest.raises(hl.HopfloomError, match="matter is in the way"):
        field.apply(hl.Weave("hopf:1"))


def test_a_strand_survives_gaps_but_not_a_cut_or_draining():
    field = hl.Field()
    field.apply(hl.Weave("hopf:1"))
    nodes = hl.topology(field).strands[0].nodes
    assert nodes[0] == nodes.min()
    for register, emptied, left in (("quanta", nodes[1:], 1), ("quanta", nodes, 0), ("spin", nodes[:1], 0)):
        twin, values = field.fork(), field[register].copy()
        values.ravel()[emptied] = 0
        twin[register] = values
        assert len(hl.topology(twin).strands) == left


@pytest.mark.parametrize("boundary", ["open", "periodic"])
@pytest.mark.parametrize(("lattice", "size"), [("fcc12", (40, 36, 30)), ("oct8", (41, 33)), ("hex6", (80, 40))])
def test_a_throw_along_any_port_hits_its_target(lattice, size, boundary):
    grid = hl.Field(lattice, size).grid
    target = grid.points(np.array(np.ravel_multi_index(np.array(grid.shape) // 2 + 1, grid.shape)))
    for direction in grid.directions[1 : len(grid.ports) + 1]:
        field = hl.Field(lattice, size, boundary)
        field.apply(hl.Throw(target + 0.1, direction + 0.05, radius=2.5, quanta=50))
        middles = []
        for _ in range(25):
            middles.append(field.positions[field["quanta"] > 0].sum(axis=0) * 50 / field.ledger.injected)
            field.step()
        assert (target - middles[0]) @ direction > 8
        assert np.linalg.norm(np.array(middles) - target, axis=1).min() < 1e-6


@pytest.mark.parametrize(("lattice", "size"), [("fcc12", (30, 26, 22)), ("oct8", (31, 25)), ("hex6", (60, 30))])
def test_regions_hold_the_nodes_that_their_geometry_says(lattice, size):
    center = np.array([2.2, 12.1, 9.0])[: len(size)]
    for boundary in ("open", "periodic"):
        field = hl.Field(lattice, size, boundary)
        offset, extent = field.positions - center, field.grid.extent
        if boundary == "periodic":
            offset = (offset + extent / 2) % extent - extent / 2
        flat, thin = np.linalg.norm(offset[..., :2], axis=-1), (abs(offset[..., 2:]) <= 0.5).all(axis=-1)
        for options, expected in (
            ({"region": "ball", "radius": 6}, np.linalg.norm(offset, axis=-1) <= 6),
            ({"region": "disc", "radius": 6}, (flat <= 6) & thin),
            ({"region": "ring", "radius": 6, "inner": 3}, (flat <= 6) & (flat >= 3) & thin),
            ({"size": (9, 5, 3)[: len(size)]}, (abs(offset) < np.array([4.5, 2.5, 1.5])[: len(size)]).all(axis=-1)),
        ):
            field.apply(hl.Fill(center=center, quanta=10, **options))
            assert np.array_equal(field["quanta"], 10 * expected)
            assert np.array_equal(field["heat"], np.where(expected, 180, 2))
            field.undo()


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_disc_is_as_many_layers_as_its_depth(depth):
    field = hl.Field(size=(20, 20, 20))
    field.apply(hl.Fill("disc", center=(9, 9, 9.5), radius=4, depth=depth, quanta=1))
    assert field["quanta"].any(axis=(1, 2)).sum() == depth


def test_fill_takes_seeded_noise_and_arrays():
    def filled(seed):
        field = hl.Field("oct8", (100, 60))
        field.apply(hl.Fill(quanta=(1, 5), heat=np.arange(100), chance=0.25, seed=seed))
        return field

    field = filled(1)
    assert np.unique(field["quanta"]).tolist() == [0, 1, 2, 3, 4, 5]
    assert (field["quanta"] > 0).mean() == pytest.approx(0.25, abs=0.03)
    assert np.array_equal(field["heat"], np.where(field["quanta"], np.arange(100), 2))
    assert filled(1).digest() == field.digest() != filled(2).digest()


def test_a_pulsing_feed_lays_a_wave():
    field = hl.Field("oct8", (60, 4), "open")
    field.schedule(hl.Fill("disc", center=(0, 1), radius=0, quanta=100, spin=1, period=20), 0, every=1)
    field.step(40)
    assert field["quanta"][1, :41:5].tolist() == [100, 60, 20, 60, 100, 60, 20, 60, 100]


def test_positions_follow_the_lattices():
    assert hl.Field("fcc12", (6, 4, 2)).positions[1, 2, 1].tolist() == [3, 2, 1]
    assert hl.Field("oct8", (5, 3)).positions[2, 4].tolist() == [4, 2]
    assert hl.Field("hex6", (8, 4)).positions[3, 2] == pytest.approx([2.5, 3 * 3**0.5 / 2])


def test_a_fill_takes_the_range_of_a_register():
    field = hl.Field("oct8", (40, 40))
    field.apply(hl.Fill(quanta=(np.uint8(254), np.uint8(255))))
    assert set(field["quanta"].flat) == {254, 255}


@pytest.mark.parametrize("keys", [{"channel": 99}, {"channel": 1, "swirl": (0, 0, 1)}, {"frequency": 2}])
def test_a_bad_fill_of_a_gas_is_refused_when_it_is_scheduled(keys):
    with pytest.raises(hl.HopfloomError, match=next(iter(keys))):
        hl.Gas((4, 4, 4)).schedule(hl.Fill(moving=1, **keys), 50)
