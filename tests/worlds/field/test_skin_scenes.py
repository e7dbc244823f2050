"""The point of each flat scene. Counts after a collision depend on every detail, so those are tested loosely."""

from collections import Counter

import numpy as np
import pytest

import hopfloom as hl

on_both_lattices = pytest.mark.parametrize("lattice", ["oct8", "hex6"])


def at(tick, name, lattice=None, **settings):
    chosen = {"lattice": lattice, **settings} if lattice else settings
    world = hl.open(name, {f"world.{key}": value for key, value in chosen.items()})
    world.seek(tick)
    return world


def radii(world):
    return np.linalg.norm(world.positions - world.grid.center, axis=-1)


def rings(world):
    """The closed strands that go round the middle."""
    strands = hl.topology(world).strands
    return [
        s
        for s in strands
        if (s.points.min(axis=0) < world.grid.center).all() and (s.points.max(axis=0) > world.grid.center).all()
    ]


def test_comets_come_round_exactly_on_two_torus_knots():
    world = hl.open("comets")
    quanta, spins = world["quanta"], world["spin"]
    world.step(1000)
    assert not np.array_equal(world["quanta"], quanta)
    world.step(1000)
    assert np.array_equal(world["quanta"], quanta)
    assert np.array_equal(world["spin"], spins)
    assert world.ledger.present == world.ledger.injected == 663_770

    def windings():
        return Counter((strand.winding, len(strand.nodes)) for strand in hl.topology(world).strands)

    assert windings() == {((3, 5), 2000): 22, ((3, -5), 2000): 8}
    world["quanta"] = 1  # an empty cycle is no strand
    assert windings() == {((3, 5), 2000): 40, ((3, -5), 2000): 40}


@on_both_lattices
def test_vacuum_core_stays_cold_while_sparks_merge(lattice):
    world = at(300, "vacuum-core", lattice)
    rock = radii(world) <= 16
    assert (world["quanta"][rock] == 255).all()
    assert (world["heat"][rock] == 2).all()
    assert world["quanta"][~rock].max() > 60


@on_both_lattices
def test_stellar_core_is_whole_until_its_flare(lattice):
    world = at(199, "stellar-core", lattice)
    assert (len(rings(world)), world.ledger.thermalized) == (130, 0)
    world.seek(500)
    assert len(rings(world)) < 30


@on_both_lattices
def test_atmosphere_is_hot_below_and_cold_above(lattice):
    heat = at(40, "atmosphere", lattice)["heat"]
    assert heat[:100].mean() > 10 * heat[300:].mean()


def test_engine_bell_loses_nothing_and_is_hottest_at_its_throat_with_or_without_walls():
    for overrides in ({}, {"upper.tick": 999, "lower.tick": 999}):
        world = hl.open("engine-bell", overrides)
        world.seek(450)
        assert world["heat"][186:215, 90:130].mean() > 3 * world["heat"][88:313, 360:].mean()
        assert (world.ledger.thermalized, np.count_nonzero(world["quanta"][:, 390])) == (0, 29)


@on_both_lattices
def test_nozzle_wall_grows_a_turbulent_layer(lattice):
    world = at(300, "nozzle-wall", lattice)
    height, occupied, on_course = world.positions[..., 1], world["quanta"] > 0, world["spin"] == 1
    assert on_course[occupied & (height > 66) & (height < 80)].mean() < 0.5
    assert on_course[occupied & (height > 250) & (height < 320)].all()


def test_deep_ocean_is_still_until_the_drop_lands_and_rebounds():
    world = at(40, "deep-ocean")
    assert not world["spin"][:200].any()
    world.seek(180)
    assert np.count_nonzero(world["spin"][100:200]) > 500
    assert world["quanta"][230:][world["spin"][230:] == 3].sum() > 5000


@on_both_lattices
def test_synthetic_electron_loses_nothing(lattice):
    world = at(500, "synthetic-electron", lattice)
    assert (len(rings(world)), world.ledger.thermalized) == (57, 0)


@pytest.mark.parametrize(("lattice", "held"), [("hex6", 69_120), ("oct8", 65_280)])
def test_filament_electron_keeps_its_quanta_on_one_ring(lattice, held):
    world = at(500, "filament-electron", lattice)
    (ring,) = rings(world)
    assert world.read("quanta", ring.nodes).sum() == world.ledger.injected == held


def test_filament_under_fire_survives_the_light_ball_and_not_the_heavy_one():
    world = at(149, "filament-under-fire")
    assert [len(ring.nodes) for ring in rings(world)] == [720]
    assert world.ledger.escaped == 0
    world.seek(280)
    assert not rings(world)


def test_accretion_needs_tension():
    orbits = at(0, "accretion")["quanta"] == 1
    assert at(500, "accretion", tension=False)["quanta"][orbits].sum() == orbits.sum() == 2286
    world = at(1000, "accretion")
    assert 40_000 < world["quanta"][orbits].sum() < 50_000
    assert len(rings(world)) == 6


@on_both_lattices
def test_bottleneck_plugs_itself(lattice):
    world = at(350, "bottleneck", lattice)
    past = world.positions[..., 0] > 205
    early = world["quanta"][past].sum()
    world.seek(450)
    assert early > 4 * world["quanta"][past].sum() > 0


@on_both_lattices
def test_redshift_is_exponential(lattice):
    columns = np.array([30, 100, 200, 380])
    assert at(450, "redshift", lattice)["quanta"][200, columns] == pytest.approx(
        160 * (1 - 2 / 256) ** columns, abs=1.1
    )
    assert (at(450, "redshift", lattice, redshift=0)["quanta"][200] == 160).all()


@on_both_lattices
def test_cold_matter_brightens_inward_and_then_goes_dark(lattice):
    world = at(40, "cold-matter", lattice)
    heat, r = world["heat"], radii(world)
    assert (heat[r < 45] == 2).all()
    assert heat[(r > 62) & (r < 75)].mean() > 1500 > 1000 > heat[(r > 95) & (r < 105)].mean() > heat[r > 130].mean()


def test_deadlock_mirror_sends_every_ray_straight_back():
    world = at(230, "deadlock-mirror")
    assert [world["quanta"][world["spin"] == spin].sum() for spin in (5, 1)] == [22_560, 12_800]
    assert world.ledger.present == world.ledger.injected


@on_both_lattices
def test_unwinding_burns_everything_only_under_a_low_limit(lattice):
    burnt = at(400, "unwinding", lattice).ledger
    assert burnt.present < burnt.injected / 1000
    assert at(400, "unwinding", lattice, thermal_limit=20_000).ledger.present > burnt.injected / 4


@on_both_lattices
def test_a_shell_curdles_and_a_filament_unspools(lattice):
    shell, filament = at(400, "shell", lattice), at(400, "filament", lattice)
    assert shell.ledger.thermalized > 0.35 * shell.ledger.injected
    assert filament.ledger.thermalized < 0.1 * filament.ledger.injected < filament.ledger.escaped
    assert not rings(shell) + rings(filament)
