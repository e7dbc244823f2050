"""Compiled laws against plain Python, the tuned kernel and NumPy."""

import numpy as np
import pytest
from plain_law import PlainLaw
from random_laws import random_law

import hopfloom as hl
from hopfloom import _native

SMALL = {"fcc12": (10, 4, 6), "oct8": (23, 7), "hex6": (26, 8)}
LARGE = {"fcc12": (54, 46, 50), "oct8": (301, 203), "hex6": (602, 202)}  # enough to be shared among threads
every_box = pytest.mark.parametrize(
    ("lattice", "boundary"), [(lattice, edge) for lattice in SMALL for edge in ("periodic", "open", "wall")]
)


def scatter(world, seed, share, **ranges):
    random = np.random.default_rng(seed)
    chosen = random.random(world.grid.shape) < share
    for name, dtype in world.registers.items():
        if dtype is np.float32:
            values = random.normal(size=chosen.shape)
        else:
            limits = np.iinfo(dtype)
            values = random.choice(
                ranges.get(name, [*range(9), *random.integers(limits.min, limits.max, 40), limits.min, limits.max]),
                chosen.shape,
            )
        world[name] = np.where(chosen, values, world[name])
    return world


def assert_next_tick_is_plain(world, text, nodes):
    plain, before = PlainLaw(text, world), world.books()
    world.step()
    for name, expected in plain.registers(nodes).items():
        assert np.array_equal(world.read(name, nodes), expected), f"{name} under\n{text}"
    if len(nodes) == world.grid.count:
        assert {name: total - before[name] for name, total in world.books().items() if total != before[name]} == {
            name: total for name, total in plain.tallies.items() if total
        }
        assert world.readout()["summed"] == sum(plain.quantity("summed", nodes))
        assert world.read("contrast", nodes).tolist() == plain.quantity("contrast", nodes)


@every_box
def test_random_laws_agree_with_plain_python(lattice, boundary, monkeypatch):
    random, sets = np.random.default_rng(list(f"{lattice}{boundary}".encode())), _native.instruction_sets()
    for number in range(3):
        monkeypatch.setenv("HOPFLOOM_ISA", sets[number % len(sets)])
        text, share = random_law(random, keeps_vacuum=number == 1), 0.02 if number == 1 else 0.8
        world = scatter(hl.Automaton(text, lattice, SMALL[lattice], boundary), number, share)
        assert world.history.engine.stepper.skips_vacuum or number != 1
        for _ in range(2):
            assert_next_tick_is_plain(world, text, np.arange(world.grid.count, dtype=np.int32))
        results = set()
        for threads in (1, 2, 5):
            world = scatter(hl.Automaton(text, lattice, LARGE[lattice], boundary, threads=threads), number, share)
            world.step(3)
            assert_next_tick_is_plain(world, text, random.integers(world.grid.count, size=6, dtype=np.int32))
            results.add((world.digest(), str(world.books()), str(world.readout())))
        assert len(results) == 1


@every_box
def test_the_text_of_the_fields_law_gives_the_bits_of_the_tuned_kernel(lattice, boundary):
    random, degree = np.random.default_rng(list(f"{lattice}{boundary}".encode())), len(hl.Grid(lattice).ports)
    for seed, share in enumerate([0.002, 0.3, 1, 0.05, 0.6, 1]):
        settings = {
            name: random.choice([default, domain.low, domain.high, *random.integers(domain.low, domain.high, 2)])
            for name, domain, _, default in hl.Field.settings_type.parameters()
            if isinstance(domain, hl.Whole)
        } | {"tension": lattice != "oct8" or boundary == "wall"}
        size = LARGE[lattice] if seed < 2 else SMALL[lattice]
        tuned, written = (hl.Field(lattice, size, boundary, law=law, **settings) for law in (None, "field"))
        for field in (tuned, written):
            scatter(field, seed, share, spin=[*range(degree + 1), 15], buffer=[0, 0, 0, 9, 255], quanta=range(256))
            field.step(12)
        assert (written.digest(), written.ledger, written.readout()) == (tuned.digest(), tuned.ledger, tuned.readout())
        assert {k: v.tolist() for k, v in written.series.items()} == {k: v.tolist() for k, v in tuned.series.items()}
        assert np.array_equal(written.occupied(), tuned.occupied())


def test_the_text_and_the_kernel_declare_the_same_settings():
    written, tuned = ([*map(repr, hl.Field(size=(4, 4, 4), law=law).settings.parameters())] for law in ("field", None))
    assert written == tuned


@pytest.mark.parametrize("heat", [0, [0, 1], [1, 2]])
def test_a_box_that_is_colder_than_vacuum_has_its_true_peak(heat):
    field = hl.Field("oct8", (2, 2), law="field")
    field["heat"] = heat
    assert field.readout()["peak heat"] == np.max(heat)


def test_the_smash_is_the_same_under_the_text_even_when_it_takes_over_midway(smash):
    written = smash.fork()
    written.seek(30)
    written.configure(law="field")
    for world in (smash, written):
        world.seek(90)
    assert (written.digest(), written.ledger) == (smash.digest(), smash.ledger)
    assert np.array_equal(hl.topology(written).nodes, hl.topology(smash).nodes)
    assert 0 < len(hl.topology(written).strands) < 24


def applied(expression, u, v=0, lattice="oct8", **keys):
    text = f"u: float32\nv: float32\n@stage\ndef f(old, new):\n    new.u = {expression}\n"
    world = hl.Automaton(text, lattice, **{"size": (200, 100), **keys})
    world["u"], world["v"] = u, v
    world.step()
    return world["u"]


@pytest.mark.parametrize(
    ("expression", "exact", "low", "high"),
    [
        ("exp(old.u)", np.exp, -80, 80),
        ("log(old.u)", np.log, 1e-30, 50),
        ("sin(old.u) + 2", lambda u: np.sin(u) + 2, -1000, 1000),
        ("cos(old.u) + 2", lambda u: np.cos(u) + 2, -1000, 1000),
        ("atan2(old.u, 0.5) + atan2(1, old.u) + 4", lambda u: np.arctan2(u, 0.5) + np.arctan2(1, u) + 4, -9, 9),
        ("old.u**1.7 + old.u**-2", lambda u: u**1.7 + u**-2, 0.1, 9),
    ],
)
def test_functions_are_right_to_a_few_roundings(expression, exact, low, high):
    u = np.linspace(low, high, 20_000, dtype=np.float32).reshape(100, 200)
    np.testing.assert_allclose(applied(expression, u), exact(u.astype(float)), rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize(
    ("expression", "u", "exact"),
    [
        ("old.u % 7", 1e9, 6),
        ("old.u // 0.1", 1, 9),
        ("old.u ** int(old.u / 3)", 7, 49),
        ("old.u ** int(old.u)", -2, 0.25),
        ("3 ** (int(old.u) % 9)", 5, 243),
        ("int(old.u) - 2147483600", 5e9, 47),
        ("sum([old.u] * 3)", 2, 6),
    ],
)
def test_arithmetic_that_is_exact_in_python_is_exact(expression, u, exact):
    assert applied(expression, u, size=(2, 2))[0, 0] == exact


@pytest.mark.parametrize("lattice", SMALL)
def test_the_laplacian_of_a_paraboloid_is_twice_its_dimensions(lattice):
    size = (12,) * len(SMALL[lattice])
    squares = np.square(hl.Field(lattice, size).positions).sum(axis=-1)
    inner = applied("laplacian(old.u)", squares, lattice=lattice, size=size)[(np.s_[2:-2],) * len(size)]
    np.testing.assert_allclose(inner, 2 * len(size), rtol=1e-4)


def test_random_numbers_are_uniform_and_independent():
    first, again, other = (applied("random()", 0, seed=seed) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert 0 <= first.min() < first.max() < 1
    assert abs(np.histogram(first, 10, (0, 1))[0] - 2000).max() < 160
    for second in (other, np.roll(first, 1, 0), np.roll(first, 1, 1)):
        assert abs(np.corrcoef(first.ravel(), second.ravel())[0, 1]) < 0.03
    assert applied("random() - random()", 0).var() == pytest.approx(1 / 6, rel=0.05)
