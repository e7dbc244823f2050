"""The engine against the yardstick, bit for bit."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from timing import plain_twin

import hopfloom as hl
from hopfloom import _native


def random_settings(random):
    return {
        "dissipation": random.choice([15, 0, 255, random.integers(256)]),
        "thermal_limit": random.choice([20_000, 0, 65_535, random.integers(65_536), random.integers(4000)]),
        "tension": random.random() < 0.5,
        "redshift": random.choice([0, 32, random.integers(33)]),
    }


def random_size(random, lattice, large):
    """A large box is shared among threads. No width is tuned to a vector's."""
    if lattice == "fcc12":
        return tuple(2 * random.integers(*((20, 30) if large else (1, 14)), 3))
    return tuple(random.integers(*((150, 260) if large else (2, 70)), 2) * (2 if lattice == "hex6" else 1))


def scatter(random, field, share):
    shape, degree = field.grid.shape, len(field.grid.ports)
    chosen = random.random(shape) < share
    values = {
        "quanta": random.integers(random.choice([6, 100, 256]), size=shape),
        "spin": random.choice([*range(degree + 1), 15], shape),
        "buffer": random.integers(256, size=shape) * (random.random(shape) < 0.2),
        "tension": random.integers(256, size=shape),
        "heat": random.integers(random.choice([3, 3000, 65_536]), size=shape),
    }
    for name, given in values.items():
        field[name] = np.where(chosen, given, field[name])


def assert_follows_yardstick(field, ticks, stride=1):
    plain = plain_twin(field)
    plain.tick, plain.ledger[:] = field.tick, (field.ledger.thermalized, field.ledger.escaped, field.ledger.unwound)
    for _ in range(ticks // stride):
        field.step(stride)
        plain.step(stride)
        for name in field.registers:
            assert np.array_equal(field[name], plain.nodes[name]), f"{name} of {field}, {field.settings}"
        ledger, series, occupancy = (
            field.ledger,
            field.series,
            plain.nodes["quanta"] + plain.nodes["buffer"].astype(int),
        )
        assert [ledger.thermalized, ledger.escaped, ledger.unwound] == plain.ledger.tolist()
        assert ledger.injected - ledger.thermalized - ledger.escaped == ledger.present == occupancy.sum()
        assert series["live"][-1] == np.count_nonzero(occupancy)
        assert series["peak_heat"][-1] == plain.nodes["heat"].max()
        assert series["mean_heat"][-1] == pytest.approx(plain.nodes["heat"].mean())
    assert np.array_equal(field.occupied(), np.flatnonzero(occupancy))


@pytest.fixture(params=_native.instruction_sets())
def instruction_set(request, monkeypatch):
    monkeypatch.setenv("HOPFLOOM_ISA", request.param)
    return request.param


@pytest.mark.parametrize("boundary", ["periodic", "open", "wall"])
@pytest.mark.parametrize("lattice", ["fcc12", "oct8", "hex6"])
def test_random_fields_match_the_yardstick(lattice, boundary, instruction_set):
    random = np.random.default_rng(list(f"{lattice}{boundary}{instruction_set}".encode()))
    for threads in [1] * 12 + [2, 3, 7]:
        field = hl.Field(lattice, random_size(random, lattice, threads > 1), boundary, threads=threads)
        for _ in range(2):
            field.configure(**random_settings(random))
            scatter(random, field, random.choice([0.02, 0.5, 1] if threads > 1 else [0.001, 0.02, 0.5, 1]))
            assert_follows_yardstick(field, 6, stride=random.choice([1, 3]))


@pytest.mark.parametrize("boundary", ["periodic", "open", "wall"])
@pytest.mark.parametrize(
    ("lattice", "size"),
    [("fcc12", (150, 14, 10)), ("oct8", (131, 9)), ("hex6", (262, 10)), ("oct8", (131, 93)), ("hex6", (262, 94))],
)
def test_a_lone_spark_wakes_the_quiet_tiles_on_its_way(lattice, size, boundary):
    for spin in range(1, len(hl.Field(lattice, size).grid.ports) + 1):
        field = hl.Field(lattice, size, boundary, dissipation=200)
        field.apply(hl.Fill("ball", center=(2, 2, 2)[: len(size)], radius=1, quanta=9, spin=spin))
        assert_follows_yardstick(field, 270, stride=27)


@pytest.mark.parametrize("tension", [False, True])
@pytest.mark.parametrize(("lattice", "size"), [("fcc12", (150, 8, 6)), ("oct8", (131, 9)), ("hex6", (262, 10))])
def test_small_edits_keep_the_readings_exact(lattice, size, tension, instruction_set):
    field, random = hl.Field(lattice, size, tension=tension), np.random.default_rng(0)
    for _ in range(30):
        values = {name: random.choice([0, 1, 255]) for name in ("quanta", "tension", "heat")}
        field.apply(hl.Fill("ball", center=random.random(len(size)) * field.grid.extent, radius=3, spin=2, **values))
        assert field.ledger.present == field["quanta"].sum() + field["buffer"].sum()
        assert field.series["peak_heat"][-1] == field["heat"].max()
        moving = field["quanta"][field["spin"] % 15 > 0].sum()
        assert field.readout()["moving share"] * field.ledger.present == pytest.approx(moving)
        assert_follows_yardstick(field, random.integers(1, 3))


@pytest.mark.parametrize("boundary", ["periodic", "wall"])
@pytest.mark.parametrize(("lattice", "size"), [("fcc12", (150, 12, 10)), ("oct8", (131, 9)), ("hex6", (262, 94))])
def test_tension_that_arises_in_one_corner_spreads_across_the_edges(lattice, size, boundary):
    field = hl.Field(lattice, size, boundary, tension=True)
    field.apply(hl.Fill(quanta=(1, 60), spin=(1, len(field.grid.ports))))
    field.apply(hl.Fill("ball", center=(0, 0, 0)[: len(size)], radius=3, quanta=255))
    assert_follows_yardstick(field, 24, stride=4)
    assert 0 < np.count_nonzero(field["tension"]) < field.grid.count / 2


def test_tension_left_in_a_quiet_tile_spreads_once_it_is_turned_on():
    field = hl.Field("oct8", (100, 20))
    field.apply(hl.Fill("disc", radius=3, tension=255))
    field.step(5)
    field.configure(tension=True)
    assert_follows_yardstick(field, 5)
    assert 0 < field["tension"].max() < 255


def test_the_census_of_the_longest_and_hottest_rows_does_not_overflow(instruction_set):
    field = hl.Field("oct8", (65_536, 2), dissipation=0)
    field["heat"] = np.full(field.grid.shape, 65_535)
    field.step()
    assert field.series["mean_heat"].tolist() == [65_535, field["heat"].mean()]


def test_the_default_scene_matches_the_yardstick_through_the_hit(smash):
    smash.seek(40)
    assert_follows_yardstick(smash, 24, stride=12)


def stirred(ticks=20):
    field = hl.Field(size=(60, 60, 40), threads=3)
    field.apply(hl.Fill(quanta=(0, 100), spin=(0, 12)))
    field.step(ticks)
    return field.digest()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_the_pool_survives_a_fork():
    expected = stirred()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(stirred).get(60) == expected


def test_worlds_on_several_python_threads_share_the_pool():
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(stirred, [60] * 8)) == {stirred(60)}
