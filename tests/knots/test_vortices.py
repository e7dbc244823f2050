"""The tracer, on values whose zeros are known."""

import numpy as np
import pytest

import hopfloom as hl
from hopfloom.knots.vortices import trace_vortices


def traced(grid, function, center=None):
    """The vortices of a complex function of the coordinates, which are counted from the centre."""
    offsets = grid.points(np.arange(grid.count)) - (grid.center if center is None else center)
    if grid.boundary == "periodic":
        offsets = (offsets + grid.center) % grid.extent - grid.center
    values = function(*offsets.T)
    return trace_vortices(grid, values.real, values.imag)


def milnor(p, q, radius=7):
    """Its zeros are the torus knot or link T(p, q)."""

    def function(x, y, z):
        r2 = x * x + y * y + z * z
        u, v = (r2 - radius**2 + 2j * radius * z) / (r2 + radius**2), 2 * radius * (x + 1j * y) / (r2 + radius**2)
        return u**p + v**q

    return function


def ring(x, y, z):
    return np.hypot(x, y) - 8 - 1j * z


BOX = hl.Grid("fcc12", (48, 48, 32), "wall")


def test_a_ring_is_found_where_it_is_and_runs_by_the_right_hand():
    found = traced(BOX, ring, center=(24.3, 23.9, 16.2))
    (strand,) = found.strands
    x, y, z = (strand.path - (24.3, 23.9, 16.2)).T
    assert abs(np.hypot(x, y) - 8).max() < 0.07
    assert abs(z).max() < 0.002
    assert (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2 == pytest.approx(np.pi * 64, rel=0.01)
    assert found.length == pytest.approx(2 * np.pi * 8, rel=0.01)
    assert (strand.label, found.open_strands) == ("0_1", [])
    nearest = np.linalg.norm(BOX.nearest_sites(strand.path) - strand.path, axis=1)
    assert np.linalg.norm(BOX.points(strand.nodes) - strand.path, axis=1) == pytest.approx(nearest)


@pytest.mark.parametrize(("p", "q", "name"), [(2, 3, "3_1"), (2, 5, "5_1"), (3, 4, "8_19")])
def test_a_knot_is_named_and_its_mirror_image_has_the_other_hand(p, q, name):
    (one,) = traced(BOX, milnor(p, q)).strands
    (other,) = traced(BOX, lambda x, y, z: milnor(p, q)(x, y, -z)).strands
    assert one.knot.name == other.knot.name == name
    assert {one.knot.hand, other.knot.hand} == {"table", "mirror"}


@pytest.mark.parametrize("center", [None, (1, 2, 3)])
def test_a_link_is_named_also_across_the_edges_of_a_periodic_box(center):
    found = traced(hl.Grid("fcc12", (48, 48, 32), "periodic"), milnor(2, 4, radius=5), center)
    assert (found.summary, found.total_linking) == ("2 × 0_1", 2)
    assert found.link_summary.startswith("L4a1")
    assert all(((strand.points >= 0) & (strand.points < (48, 48, 32))).all() for strand in found.strands)


def test_a_straight_line_through_nodes_ends_on_the_walls():
    found = traced(BOX, lambda x, y, z: x + 1j * y)
    (line,) = found.open_strands
    assert (found.strands, line.label, line.knot) == ([], "open", None)
    assert abs(line.path[:, :2] - 24).max() < 0.01
    assert line.path[0, 2] < 1.1
    assert line.path[-1, 2] > 29.9


def test_lines_go_round_a_periodic_box():
    grid = hl.Grid("fcc12", (16, 16, 12), "periodic")
    found = traced(grid, lambda x, y, z: np.sin(np.pi * (x + 0.2) / 8) + 1j * np.sin(np.pi * (y + 0.3) / 8))
    assert sorted(strand.winding for strand in found.strands) == [(0, 0, -1)] * 2 + [(0, 0, 1)] * 2
    assert found.length == pytest.approx(4 * 12, rel=0.01)


@pytest.mark.parametrize("lattice", ["oct8", "hex6"])
def test_in_a_flat_world_vortices_are_signed_points(lattice):
    grid = hl.Grid(lattice, (80, 40), "wall")
    found = traced(grid, lambda x, y: (x - 5.3 + 1j * (y - 2.2)) * (x + 6 - 1j * y))
    antivortex, vortex = sorted(found.strands, key=lambda strand: strand.charge)
    assert (antivortex.label, vortex.label) == ("antivortex", "vortex")
    assert vortex.path[0] - grid.center == pytest.approx((5.3, 2.2), abs=0.06)
    assert antivortex.path[0] - grid.center == pytest.approx((-6, 0), abs=0.06)
    assert vortex.nodes == grid.nodes(grid.nearest_sites(vortex.path))


@pytest.mark.parametrize("size", [(2, 2, 2), (8, 6, 4), (6, 10), (2, 2)])
@pytest.mark.parametrize("values", [(-1, 0, 1), (-2, -1, 0, 1, 2), (np.nan, np.inf, -np.inf, 1e300, 1e-44, 0, -1)])
def test_in_a_periodic_box_no_line_ends_and_nothing_is_left_over_whatever_the_values(size, values):
    grid, random = hl.Grid("fcc12" if len(size) == 3 else "hex6", size, "periodic"), np.random.default_rng(0)
    for _ in range(20):
        found = trace_vortices(grid, *random.choice(values, (2, grid.count)))
        assert found.open_strands == []
        assert not np.any(np.sum([(*strand.winding, strand.charge) for strand in found.strands], axis=0))
        points = [tuple(point) for strand in found.strands for point in strand.points]
        assert len(set(points)) == len(points)


def test_helicity_is_linking_plus_writhe():
    """Two flat rings that are linked once have no writhe, and a trefoil has that of the smooth curve."""
    hopf = traced(BOX, lambda x, y, z: ring(x + 4, y, z) * ring(z, x - 4, y))
    assert hopf.helicity == pytest.approx(2 * hopf.linking[0, 1], abs=0.02)
    assert abs(hopf.linking[0, 1]) == 1

    def trefoil(x, y, z):
        return (np.hypot(x, y) - 14 + 1j * z) ** 2 - 25 * np.exp(3j * np.arctan2(y, x))

    turn = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    radius = 14 + 5 * np.cos(3 * turn)
    smooth = np.column_stack([radius * np.cos(2 * turn), radius * np.sin(2 * turn), 5 * np.sin(3 * turn)])
    (knot,) = traced(BOX, trefoil).strands
    assert knot.writhe == pytest.approx(hl.identify(smooth).writhe, abs=0.03)
