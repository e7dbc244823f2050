"""Rings, lanes, beams, streams, foam and ramps."""

import numpy as np
import pytest

import hopfloom as hl

SIZES = {"oct8": (130, 110), "hex6": (260, 126), "fcc12": (60, 60, 60)}


def laid(lattice, *actions, boundary=None, size=None):
    field = hl.Field(lattice, size or SIZES[lattice], boundary)
    for action in actions:
        field.apply(action)
    return field


def assert_persists(field, strands):
    spins = field["spin"]
    field.step(20)
    found = hl.topology(field)
    assert np.array_equal(field["spin"], spins)
    assert (len(found.strands), field.ledger.thermalized, field.ledger.escaped) == (strands, 0, 0)
    assert len(found.nodes) == np.count_nonzero(spins)
    return found


@pytest.mark.parametrize("shape", ["polygon", "circle"])
@pytest.mark.parametrize(
    ("lattice", "size", "inner", "radius"),
    [("oct8", (500, 500), 2, 240), ("hex6", (1000, 580), 1, 240), ("fcc12", (60, 60, 60), 1, 24)],
)
def test_rings_of_every_radius_persist_either_way_round(lattice, size, inner, radius, shape):
    rings = hl.Rings(radius, inner, shape, quanta=160, reverse_every=7)
    assert_persists(laid(lattice, rings, size=size), radius - inner + 1)


@pytest.mark.parametrize("lattice", ["oct8", "hex6"])
@pytest.mark.parametrize("clockwise", [False, True])
def test_rings_turn_the_way_they_are_told_to_and_cross_the_seams(lattice, clockwise):
    field = laid(lattice, hl.Rings(23, 20, "circle", clockwise=clockwise, reverse_every=3, center=(0, 0)))
    areas = []
    for strand in assert_persists(field, 4).strands:
        x, y = (strand.polygon * field.grid.scale).T
        areas.append((x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2 * (-1 if clockwise else 1))
    assert sorted(areas, key=abs) == pytest.approx(np.pi * np.array([20**2, 21**2, 22**2, -(23**2)]), rel=0.03)


@pytest.mark.parametrize("winding", [(1, 0), (0, -1), (1, 1), (-1, 1), (3, 5), (-7, 2), (2, -3), (-5, -4)])
@pytest.mark.parametrize("lattice", ["oct8", "hex6"])
def test_streams_wind_as_asked_in_a_box_of_any_size(lattice, winding):
    field = laid(lattice, hl.Streams(winding, width=1000))
    count = len(hl.topology(field).strands)
    assert {strand.winding for strand in assert_persists(field, count).strands} == {winding}
    assert np.count_nonzero(field["spin"]) > 0.9 * field.grid.count


@pytest.mark.parametrize("lattice", SIZES)
def test_lanes_steer_a_beam_round_a_bend(lattice):
    path = (
        [(0, 12, 30), (20, 12, 30), (42, 30, 30), (44, 62, 30)]
        if lattice == "fcc12"
        else [(0, 20), (50, 20), (90, 60), (95, 112)]
    )
    heading = (1, 0, 1) if lattice == "fcc12" else (1, 0)
    field = laid(lattice, hl.Lanes(path, 5, 4, quanta=50), boundary="open")
    spins, lanes = field["spin"], field["spin"] > 0
    field.schedule(hl.Beam(heading, 24, center=path[0], quanta=30, lanes=True), 1, every=1)
    field.step(200)
    assert np.array_equal(field["spin"], spins)
    assert set(field["quanta"][lanes]) <= {0, 30}
    assert field["quanta"][:, -1].any() if lattice == "fcc12" else np.count_nonzero(field["quanta"][-1]) == 5
    assert (field["quanta"][~lanes].sum(), field.ledger.thermalized) == (0, 0)


@pytest.mark.parametrize("lattice", SIZES)
def test_a_fed_beam_is_solid_along_every_port(lattice):
    grid = laid(lattice).grid
    for spin in range(1, len(grid.ports) + 1):
        field = laid(lattice)
        field.schedule(hl.Beam(grid.directions[spin], 9), 0, every=1)
        field.step(14)
        inside = hl.sample(field, grid.center + 7 * grid.ports[spin - 1] * grid.scale, 3)
        assert (set(inside.quanta), set(inside.spin), field.ledger.thermalized) == ({60}, {spin}, 0)
        assert field.ledger.present == 15 * field.series["present"][0]


def test_a_pulsing_feed_stores_one_edit_for_each_level():
    field = laid("oct8", boundary="open")
    field.schedule(hl.Beam((1, 0), 1, 100, period=8, swing=0.5, center=(0, 9)), 0, every=1)
    field.step(400)
    assert field["quanta"][9, :9].tolist() == [100, 93, 75, 57, 50, 57, 75, 93, 100]
    assert len({id(event.edit) for event in field.events}) == 5


@pytest.mark.parametrize("lattice", SIZES)
def test_foam_replaces_the_field_by_its_seed(lattice):
    field = laid(lattice, hl.Fill(quanta=255, buffer=9, tension=9), hl.Foam(seed=3))
    assert field.digest() == laid(lattice, hl.Foam(seed=3)).digest() != laid(lattice, hl.Foam()).digest()
    assert (set(field["quanta"].flat), set(field["spin"].flat)) == ({*range(6)}, {*range(1, len(field.grid.ports) + 1)})


def test_foam_thins_and_a_ramp_rises_across_a_seam():
    chances = (laid("oct8", hl.Foam(least=1, thinning=(-1, 0)))["quanta"] > 0).mean(axis=0)
    assert chances == pytest.approx(np.linspace(0, 1, 130) ** 2, abs=0.15)
    field = laid("oct8", hl.Ramp(center=(0, 5), offset=(1, 0), size=(5, 1), quanta=(10, 50), direction=(1, 0)))
    assert field["quanta"][5, [-2, -1, 0, 1, 2, 3, 4]].tolist() == [0, 10, 20, 30, 40, 50, 0]


@pytest.mark.parametrize("axis", "xyz")
def test_a_disc_lies_across_its_axis(axis):
    field = laid("fcc12", hl.Fill("disc", radius=9, depth=3, axis=axis, quanta=1))
    spans = np.ptp(field.grid.sites(field.occupied()), axis=0)
    assert spans.tolist() == [2 if along == axis else 18 for along in "xyz"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hl.Rings(5, 9), "must not be more than radius"),
        (lambda: hl.Rings(1), "smallest ring"),
        (lambda: hl.Rings(9, core=9), "would bury"),
        (lambda: hl.Rings(2000), "do not fit"),
        (lambda: hl.Rings(9, offset=(999, 0)), "hold no node"),
        (lambda: hl.Lanes([(0, 0)]), "a list of 2 to"),
        (lambda: hl.Lanes([(0, 0), (0, 0)]), "are the same"),
        (lambda: hl.Lanes([(0, 0), (9, 0)], spacing=[1, 2, 3]), "one for each of the 2 points"),
        (lambda: hl.Lanes([(0, 0), (9, 0)], spacing="wide"), "spacing must be"),
        (lambda: hl.Lanes([(0, -9), (9, -9)]), "hold no node"),
        (lambda: hl.Beam((1, 0), center=(-9, 0)), "outside the box"),
        (lambda: hl.Streams((2, 4)), r"try \[1, 2\]"),
        (lambda: hl.Streams((0, 0)), "must not be zero"),
        (lambda: hl.Streams((3, 5)), "need a torus"),
    ],
)
def test_a_bad_flow_is_refused(make, message):
    with pytest.raises(hl.HopfloomError, match=message):
        laid("oct8", make(), boundary="open")
