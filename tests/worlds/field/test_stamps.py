"""Brushes, the injection matrix and samples."""

import itertools

import numpy as np
import pytest

import hopfloom as hl
from hopfloom.scenes.writer import scene_text

SIZES = {"oct8": (120, 100), "hex6": (240, 116), "fcc12": (40, 40, 36)}
FLAT = ["oct8", "hex6"]


def small(lattice="oct8", boundary=None, **settings):
    return hl.Field(lattice, SIZES[lattice], boundary, **settings)


def node(field, x=10, y=10):
    return {name: int(field[name][y, x]) for name in field.registers}


def draw(field, brush, points, **keys):
    """As the viewer does, a piece for each move of the pointer."""
    field.apply(hl.Stamp(brush, points[0], **keys))
    for last, new in itertools.pairwise(points):
        field.apply(hl.Stamp(brush, last, through=[new], joined=True, **keys))


def assert_books_balance(field):
    ledger = field.ledger
    assert ledger.present == int(field["quanta"].sum()) + int(field["buffer"].sum())
    assert ledger.injected == ledger.present + ledger.thermalized + ledger.escaped


@pytest.mark.parametrize(
    ("held", "dose", "after", "lost"),
    [
        ((0, 0), 0.5, (60, 0, 1080), 0),
        ((100, 0), 1, (220, 0, 2160), 0),
        ((180, 0), 1, (255, 45, 2160), 0),
        ((180, 250), 1, (255, 255, 1440 + 400), 40),
        ((181, 0), 1, (181, 0, 2 + 1200), 120),
    ],
)
def test_density_fills_the_quanta_then_the_buffer_and_books_the_rest(held, dose, after, lost):
    field = small()
    field.apply(hl.Fill(quanta=held[0], buffer=held[1], spin=3, heat=2))
    before = field.ledger.injected
    field.apply(hl.Stamp("fluid", (10, 10), radius=0, density_dose=dose))
    assert node(field) == {"quanta": after[0], "buffer": after[1], "heat": after[2], "spin": 3, "tension": 0}
    assert (field.ledger.injected - before, field.ledger.thermalized) == (120 * dose, lost)


@pytest.mark.parametrize("brush", hl.BRUSHES)
def test_a_brush_takes_its_own_doses_unless_a_channel_is_turned_off(brush):
    own = hl.Stamp(brush, (10, 10), direction=(1, 0) if brush in ("fluid", "gas") else None)
    assert (own.density_dose, own.heat_dose, own.spin_dose) == hl.BRUSHES[brush].doses
    field = small()
    field["spin"] = 2
    field.apply(hl.Stamp(brush, (10, 10), through=[(30, 10)], heat_dose=None, spin_dose=None))
    assert (field["spin"] == 2).all()


def test_a_wall_on_a_wall_is_just_a_wall():
    field = small()
    for _ in range(12):
        field.apply(hl.Stamp("wall", (10, 10)))
    field.step()
    assert (node(field)["quanta"], field.ledger.thermalized) == (255, 0)


def test_heat_alone_adds_up_to_its_limit():
    field = small()
    for expected in (32_502, 65_002, 65_535):
        field.apply(hl.Stamp("igniter", (10, 10), density_dose=None, heat_dose=0.5))
        assert node(field) == {"quanta": 0, "buffer": 0, "heat": expected, "spin": 0, "tension": 0}


@pytest.mark.parametrize(("dose", "spin"), [(0, 1), (0.5, 8), (1, 7)])
def test_spin_runs_from_entraining_to_imposing(dose, spin):
    field = small()
    field["spin"] = 1
    field.apply(hl.Stamp("fluid", (10, 10), density_dose=None, spin_dose=dose))
    assert node(field) == {"quanta": 0, "buffer": 0, "heat": 2, "spin": spin, "tension": 0}


def test_all_three_channels_overwrite():
    field = small()
    field.apply(hl.Fill(quanta=250, buffer=9, spin=1, tension=7, heat=30_000))
    field.apply(hl.Stamp("gas", (10, 10), heat_dose=1, spin_dose=1))
    assert node(field) == {"quanta": 5, "buffer": 0, "heat": 90, "spin": 3, "tension": 0}
    assert field.ledger.thermalized == 0


@pytest.mark.parametrize("boundary", ["periodic", "open", "wall"])
@pytest.mark.parametrize("lattice", SIZES)
def test_the_ledger_is_exact_under_random_stamps(lattice, boundary):
    field, random = small(lattice, boundary, tension=True), np.random.default_rng(4)
    extent, digests = field.grid.extent, []
    field.apply(hl.Foam(most=250, chance=0.4))
    for brush in [*hl.BRUSHES, hl.sample(field, extent / 2, 6)] * 4:
        doses = {name: random.choice([None, 0, 1, random.random()]) for name in ("heat_dose", "spin_dose")}
        at, *through = random.random((random.integers(1, 4), len(extent))) * extent
        field.apply(
            hl.Stamp(brush, at, through=through, radius=random.uniform(0, 9), density_dose=random.random(), **doses)
        )
        assert_books_balance(field)
        readings = {name: values[-1] for name, values in field.series.items()}
        assert readings["peak_heat"] == field["heat"].max()
        assert readings["mean_heat"] == pytest.approx(field["heat"].mean())
        digests.append((field.digest(), field.ledger))
        field.step()
    for tick in (30, 3):
        field.seek(tick)
        assert (field.digest(), field.ledger) == digests[tick]


@pytest.mark.parametrize("lattice", SIZES)
@pytest.mark.parametrize("radius", [0, 2, 3, 7, 12.5, 1000])
def test_a_rotor_persists(lattice, radius):
    field = small(lattice)
    field.apply(hl.Stamp("rotor", field.grid.center, radius=radius))
    spins, quanta = field["spin"], field["quanta"]
    field.step(201)
    assert np.array_equal(field["spin"], spins)
    assert not np.array_equal(field["quanta"], quanta)
    assert field.ledger.present == field.ledger.injected == field.read("quanta", hl.topology(field).nodes).sum() > 0


@pytest.mark.parametrize("lattice", SIZES)
def test_the_other_brushes_do_what_they_are_called(lattice):
    def stamped(brush, flowing, ticks, **keys):
        field = small(lattice)
        field.apply(hl.Fill(quanta=30 * flowing, spin=1 * flowing))
        field.apply(hl.Stamp(brush, field.grid.center, radius=5, **keys))
        field.step(ticks)
        return field, hl.sample(field, field.grid.center, 5)

    assert (stamped("wall", True, 30)[1].quanta == 255).mean() > 0.9
    assert stamped("igniter", False, 1)[0].ledger.unwound > 20
    erased = stamped("erase", True, 0)[1].totals
    assert (erased["quanta"], erased["aimed"], erased["heat"]) == (0, 0, 2 * erased["nodes"])
    for brush, sign in (("fluid", -1), ("gas", 1)):
        field, _ = stamped(brush, False, 8, spin_dose=1)
        assert sign * (field.grid.points(field.occupied()).mean(axis=0) - field.grid.center)[-1] > 6

    burning, _ = stamped("igniter", False, 0)
    burning.apply(hl.Stamp("cryo", burning.grid.center, radius=5))
    burning.step(5)
    assert burning.ledger.unwound == 0
    assert stamped("cryo", False, 30)[0]["heat"].max() == 2


@pytest.mark.parametrize("lattice", SIZES)
def test_a_stroke_in_pieces_doses_each_node_once(lattice):
    field = small(lattice)
    points = field.grid.center + np.outer(np.linspace(-12, 12, 30), (1, 0.4, 0.2)[: field.grid.dimensions])
    draw(field, "gas", points, radius=3)
    assert set(np.unique(field["quanta"])) == {0, 5}
    assert all(hl.sample(field, point, 2).quanta.all() for point in points)


def test_a_stroke_takes_the_short_way_across_a_seam_and_is_clipped_by_a_wall():
    torus, box = small(), small(boundary="wall")
    for field in (torus, box):
        field.apply(hl.Stamp("gas", (117, 0), through=[(2, 0)], radius=1))
    assert np.flatnonzero(torus["quanta"][-1]).tolist() == [0, 1, 2, 117, 118, 119]
    assert (np.count_nonzero(box["quanta"], axis=1)[[0, 1, 2, -1]] == (118, 116, 0, 0)).all()


@pytest.mark.parametrize("lattice", FLAT)
def test_the_thinnest_wall_is_tight(lattice):
    field = small(lattice, "wall")
    field.apply(hl.Foam("box", center=(10, 80), size=(20, 30), most=60))
    field.apply(hl.Stamp("wall", (0, 0), through=[(104, 104)], radius=0))
    field.step(200)
    x, y = field.grid.points(field.occupied()).T
    assert (x - y).max() < 2


def shaky_arc(field, turns, seed):
    angles = np.linspace(0, 2 * np.pi * turns, int(90 * abs(turns)))
    points = np.column_stack([np.cos(angles), np.sin(angles), np.sin(2 * angles) / 4])[:, : field.grid.dimensions]
    return 0.33 * field.grid.extent.min() * points + np.random.default_rng(seed).normal(0, 0.4, points.shape)


@pytest.mark.parametrize(("radius", "turns"), [(0, 0.8), (1, -0.8), (3, 0.8), (6, -0.8)])
@pytest.mark.parametrize("lattice", SIZES)
def test_a_lane_drawn_by_a_shaky_hand_across_the_seams_carries_all_its_quanta_to_its_end(lattice, radius, turns):
    field = small(lattice, "periodic")
    grid, points = field.grid, shaky_arc(field, turns, radius) % field.grid.extent
    draw(field, "lane", points, radius=radius)
    nodes = field.occupied()
    spins = field.read("spin", nodes)
    targets = grid.nodes(grid.sites(nodes) + grid.ports[spins - 1])
    assert len(np.unique(targets)) == len(nodes)
    ends = grid.points(np.setdiff1d(targets, nodes))
    assert len(ends) == (2 * radius + 1 if grid.dimensions == 2 else 1)

    def gaps(some, others):
        return np.linalg.norm((some[:, None] - others + grid.center) % grid.extent - grid.center, axis=-1).min(axis=1)

    assert gaps(ends, points[-1:]).max() < 2.5 * radius + 7
    assert gaps(grid.points(nodes), points).max() < 1.8 * radius + 3
    field.step(12)
    assert np.array_equal(field.read("spin", nodes), spins)
    assert (field.ledger.thermalized, field["quanta"].max()) == (0, 80)


@pytest.mark.parametrize("lattice", SIZES)
def test_a_lane_drawn_at_once_reaches_its_last_point_and_a_dab_needs_a_direction(lattice):
    field = small(lattice, "open")
    start, end = 0.2 * field.grid.extent, 0.7 * field.grid.extent
    field.apply(hl.Stamp("lane", start))
    assert field.ledger.injected == 0
    field.apply(hl.Stamp("lane", start, through=[end], radius=2))
    assert hl.sample(field, end, 2.5).totals["aimed"] > 0
    field.apply(hl.Clear())
    field.apply(hl.Stamp("lane", start, direction=field.grid.directions[2]))
    assert field.readout()["phase alignment"] == 1


@pytest.mark.parametrize("lattice", FLAT)
def test_a_lane_drawn_while_the_field_plays_steers_what_flows_in_later(lattice):
    field = small(lattice, "open")
    points = shaky_arc(field, 0.5, 0) + field.grid.center
    for k, (last, new) in enumerate(itertools.pairwise(points)):
        field.apply(hl.Stamp("lane", last, through=[new], radius=3, joined=k > 0))
        field.step(k % 5)
    assert (field.ledger.escaped, field.ledger.thermalized) == (0, 0)
    field.step(200)
    assert field.ledger.present == 0
    field.apply(hl.Fill("disc", center=points[1], radius=1, quanta=7))
    field.step(80)
    assert hl.sample(field, points[-8], 18).totals["quanta"] == field.ledger.present > 0


def test_rotors_along_a_stroke_keep_clear_of_each_other():
    field = small()
    draw(field, "rotor", [(x, 50) for x in range(10, 100, 2)], radius=4)
    field.step(50)
    assert len(hl.topology(field).strands) == 3 * 9


@pytest.mark.parametrize("lattice", SIZES)
def test_a_sample_is_stamped_as_it_was_even_across_a_seam(lattice):
    field, corner = small(lattice, "periodic"), np.zeros(len(SIZES[lattice]))
    field.apply(hl.Fill(quanta=(0, 255), spin=(0, 6), buffer=(0, 9), tension=(0, 9), heat=(2, 9000)))
    patch = hl.sample(field, corner, 6)
    field.apply(hl.Clear())
    assert field.digest() == small(lattice, "periodic").digest()
    stamp = hl.Stamp(patch, corner - 2.2)
    field.apply(hl.Stamp.from_keys(stamp.plain()))
    assert hl.sample(field, stamp.at, 6) == patch
    assert field.ledger.injected == patch.totals["quanta"] + patch.totals["buffer"]


def test_strokes_patches_and_flows_come_back_from_a_saved_run_and_from_a_scene(tmp_path):
    field = small()
    field.apply(hl.Lanes([(0, 9), (60, 9), (110, 30)], 3, [2, 2, 4], quanta=9))
    field.schedule(hl.Beam((1, 0), center=(0, 9), period=6, lanes=True), 1, every=1)
    for brush in ("lane", "rotor", "fluid", hl.sample(field, (30, 9), 3)):
        draw(field, brush, shaky_arc(field, 0.2, 0) + 3 * field.tick)
        field.step(4)
    field.apply(hl.Stamp("igniter", (5, 5), density_dose=None, heat_dose=0.1))
    hl.save(field, tmp_path / "run.hopf")
    (tmp_path / "scene.toml").write_text(scene_text(field), "utf-8")
    field.seek(20)
    for name in ("run.hopf", "scene.toml"):
        again = hl.open(tmp_path / name)
        for tick in (3, 20):
            again.seek(tick)
        assert (again.digest(), again.ledger) == (field.digest(), field.ledger)


def test_a_beam_wraps_round_a_periodic_box():
    fields = small(), small()
    for field, x in zip(fields, (-5, 115), strict=True):
        field.apply(hl.Beam((1, 0), center=(x, 9)))
    assert fields[0].digest() == fields[1].digest() != small().digest()


def test_the_readout():
    field = small()
    assert list(field.readout().values()) == [2, 2, 0, 0, 0]
    field.apply(hl.Fill(quanta=255, spin=1, heat=10))
    field.apply(hl.Fill(center=(60, 25), size=(120, 50), spin=3))
    field.apply(hl.Fill(center=(30, 50), size=(60, 100), spin=15, heat=30))
    assert list(field.readout().values()) == pytest.approx([20, 30, 12_000, 0.5, 0.5**0.5])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hl.Stamp("wal", (1, 1)), "did you mean 'wall'"),
        (lambda: hl.Stamp("wall", (1, 1, 1)), "needs 2 coordinates"),
        (lambda: hl.Stamp("wall", (500, 1)), "wholly outside"),
        (lambda: hl.Stamp("wall", (-4, -4)), "wholly outside"),
        (lambda: hl.Stamp("wall", (1, 1), through=(4, 5)), "each point of through"),
        (lambda: hl.Lanes([(0, 0), (9, 0), (9, 9)], 4000, 1000), "wider than the world"),
        (lambda: hl.Stamp("wall", (1, 1), through=[(1e6, 0)]), "too long"),
        (lambda: hl.Stamp("wall", (1, 1), heat_dose=50), "from 0 to 1"),
        (lambda: hl.Stamp("wall", (1, 1), density_dose=None, spin_dose=None), "all three channels are off"),
        (lambda: hl.Stamp(hl.sample(small("hex6"), (5, 5), 2), (1, 1)), "of hex6, and cannot be stamped on oct8"),
        (lambda: hl.sample(small(boundary="open"), (-9, 5), 2), "holds no node"),
        (lambda: hl.Foam(least=9), "must not be more than most"),
    ],
)
def test_a_bad_stamp_changes_nothing(make, message):
    field = small(boundary="wall")
    with pytest.raises(hl.HopfloomError, match=message):
        field.apply(make())
    assert (field.digest(), field.events) == (small(boundary="wall").digest(), [])
