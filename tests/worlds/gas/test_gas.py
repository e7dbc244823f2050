"""The gas as a world: its arrays, books, history, files and refusals."""

import multiprocessing
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
import pyvista
from yardstick.plain_gas import CANONICAL, CHANNELS, DEFAULTS

import hopfloom as hl
from hopfloom import _native
from hopfloom.sweeps.dask_import import Client


def busy_gas(**options):
    """Every register is in use, and mass, light and momentum leave and are exchanged."""
    gas = hl.Gas((12, 8, 6), "open", 5, **CANONICAL, dwell=2, core_capacity=3, kick_cost=2, **options)
    gas.apply(hl.Fill(moving=(0, 3), parked=(0, 1), photons=(0, 1), rest=(0, 40), core=(0, 9), phase=(0, 3)))
    gas.schedule(hl.Jet((0, 4, 3), (1, 0, 0), 2), 2, every=3)
    gas.step(6)
    return gas


def test_settings_are_the_yardsticks_and_each_is_in_one_group():
    settings = hl.Gas((4, 4, 4)).settings
    assert list(vars(settings).items()) == list(DEFAULTS.items())
    assert sorted(name for names in settings.groups.values() for name in names) == sorted(DEFAULTS)
    assert np.array_equal(hl.Gas.channels, CHANNELS)


def test_derived_arrays_follow_from_the_registers():
    gas = busy_gas()
    moving, parked, photons, delayed = (gas[name].astype(int) for name in ("moving", "parked", "photons", "delayed"))
    flying, light = moving + delayed.sum(axis=1), np.einsum("cf...,f->c...", photons, [1, 2, 3, 4])
    density = (flying + parked).sum(axis=0) + gas["rest"] + gas["core"]
    momentum = np.tensordot(flying + parked + light, CHANNELS, (0, 0))
    assert np.array_equal(gas["density"], density)
    assert np.array_equal(gas["light"], light.sum(axis=0))
    assert np.array_equal(gas["momentum"], momentum)
    assert np.array_equal(gas["angular_momentum"], np.cross(gas.positions - (6, 4, 3), momentum))
    assert np.allclose(gas["velocity"] * 2 * density[..., None], np.tensordot(flying, CHANNELS, (0, 0)), atol=1e-4)
    assert np.allclose(gas["frequency"] * photons.sum(axis=(0, 1)), gas["light"])
    assert (gas.ledger.mass.present, gas.ledger.momentum.present) == (density.sum(), tuple(momentum.sum((0, 1, 2))))

    some = np.array([7, 8, 9, 287, 0, 8], np.int32)
    for name, register in gas.layout.items():
        assert gas[name].dtype == register.dtype
        assert np.array_equal(gas.read(name, some), gas.read(name, None).take(some, len(register.before)))


def test_vacuum_has_no_velocity_or_frequency():
    gas = hl.Gas((4, 4, 4))
    assert not any(gas[name].any() for name in gas.layout)


def test_the_books_of_the_reference_kernel_balance_at_every_tick():
    """It books each exchange as it happens, so this can fail."""
    gas = busy_gas(kernel="reference")
    gas.step(30)
    series = gas.series
    for amount in ("mass.{}", "energy.{}", "momentum.{}.x", "momentum.{}.y", "momentum.{}.z"):
        injected, *parts = (series[amount.format(entry)] for entry in ("injected", "present", "escaped", "exchanged"))
        assert np.array_equal(injected, sum(parts))
        assert all(part.any() for part in parts)
    assert {name: series[name][-1] for name in gas.books()} == gas.books()
    assert series["photons"][-1] == gas["photons"].sum() == gas.readout()["photons"]


def test_edits_are_booked_as_injected():
    gas = hl.Gas((4, 4, 4))
    gas.apply(hl.Fill(moving=3, photons=1, frequency=4, channel=6))
    gas["moving"] = 0
    assert [account[0] for account in astuple(gas.ledger)] == [0, 4 * 32, (8 * 32, 0, 0)]


@pytest.mark.parametrize("kernel", ["auto", "dense", "reference"])
def test_rewinding_undo_and_fork_are_exact(kernel):
    gas, seen = busy_gas(kernel=kernel), {}
    for tick in range(6, 80):
        gas.seek(tick)
        if tick == 40:
            gas.configure(seek_crowds=4, dwell=1)
        seen[tick] = gas.digest(), gas.ledger
    twin = gas.fork()
    for tick in (33, 79, 6, 41, 39, 64):
        twin.seek(tick)
        assert (twin.digest(), twin.ledger) == seen[tick]
    twin["rest"] = 0
    twin.step(5)
    twin.undo()
    twin.seek(79)
    assert twin.digest() == gas.digest() == seen[79][0]


def test_the_digest_depends_on_the_seed_and_not_on_the_kernel():
    digests = [
        hl.Gas((4, 4, 4), seed=seed, kernel=kernel).digest()
        for seed, kernel in ((0, "auto"), (0, "reference"), (1, "auto"))
    ]
    assert digests[0] == digests[1] != digests[2]


def test_empty_planes_and_tiles_take_no_room_in_a_keyframe():
    gas = hl.Gas((128, 128, 128), history_mb=1)
    gas.apply(hl.Fill("ball", radius=2, moving=1, channel=6))
    gas.step(32)
    assert 0 < gas.keyframe_bytes < 100_000


def _digest_after_a_run(_=None):
    gas = hl.Gas((40, 40, 40), threads=2)
    gas.apply(hl.Pour())
    gas.step(3)
    return gas.digest()


def test_a_forked_process_gets_the_same_bits():
    ours = _digest_after_a_run()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(_digest_after_a_run).get(60) == ours


def test_a_saved_run_keeps_its_past_and_its_schedule(tmp_path):
    gas = busy_gas()
    gas.apply(hl.Fill("ball", radius=2, parked=9, swirl=(0, 0, 1)))
    gas.step(40)
    hl.save(gas, tmp_path / "run.hopf")
    opened = hl.open(tmp_path / "run.hopf")
    for tick in (46, 3, 60):
        gas.seek(tick), opened.seek(tick)
        assert (opened.digest(), opened.ledger) == (gas.digest(), gas.ledger)


def test_version_1_opens_as_it_was_saved():
    gas = hl.open(Path(__file__).parents[2] / "data" / "gas-1.hopf")
    assert (gas.tick, gas.last_tick, gas.settings.seek_crowds) == (36, 40, 9)
    digests = {36: "7851e17f09c6", 0: "a80c21ff0abc", 15: "a5ed9486fa3e", 40: "5c1550cea7f4", 60: "63edbd78072b"}
    for tick, digest in digests.items():
        gas.seek(tick)
        assert gas.digest()[:12] == digest


@pytest.mark.parametrize("suffix", [".vtu", ".vti"])
def test_export_holds_the_totals_and_the_vectors(suffix, tmp_path):
    gas = busy_gas()
    hl.export(gas, tmp_path / f"gas{suffix}")
    data = pyvista.read(tmp_path / f"gas{suffix}")
    sites = data["site"] > 0 if suffix == ".vti" else np.s_[:]
    assert np.array_equal(data["density"][sites], gas["density"].ravel())
    assert np.array_equal(data["parked"][sites], gas["parked"].sum(axis=0).ravel())
    assert np.array_equal(data["velocity"][sites], gas["velocity"].reshape(-1, 3))
    assert data.field_data["mass.escaped"] == [gas.ledger.mass.escaped]


def test_a_sweep_gives_the_books_of_each_run():
    with Client(processes=False, n_workers=1, dashboard_address=None) as client:
        table = hl.sweep("slab", {"world.radiate": [0, 4], "world.seed": [0, 1]}, ticks=30, scheduler=client)
    assert table["photons"].tolist()[:3] == [0, 0, 3281]
    assert table["mass.present"].nunique() == 3


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: hl.Gas(frictoin=1), "did you mean 'friction'"),
        (lambda: hl.Gas(sead=1), "did you mean 'seed'"),
        (lambda: hl.Gas(friction=257), "friction must be a whole number from 0 to 256"),
        (lambda: hl.Gas(collisions=256), "from 0 to 255"),
        (lambda: hl.Gas(dwell=0), "from 1 to 4"),
        (lambda: hl.Gas(boil=0.5), "whole number"),
        (lambda: hl.Gas(clockwork=2), "true or false"),
        (lambda: hl.Gas(lens=-8), "avoid_crowds, or seek_crowds for a negative value"),
        (lambda: hl.Gas(IREFL=8), "here it is reflect_density"),
        (lambda: hl.Gas(scatter=-64), "set scatter_inward to 64"),
        (lambda: hl.Gas((4, 4, 4)).configure(nuup=3), "here it is blueshift"),
        (lambda: hl.open("slab", {"world.photdecay": 3}), "here it is nucleation"),
        (lambda: hl.Gas((8, 8)), "a list of 3"),
        (lambda: hl.Gas((8, 8, 2)), "from 4 to"),
        (lambda: hl.Gas((8, 8, 7)), "must be even"),
        (lambda: hl.Gas((1200, 1200, 1200)), "GB of memory"),
        (lambda: hl.Gas(boundary="walls"), "did you mean 'wall'"),
        (lambda: hl.Gas(seed=-1), "seed must be"),
        (lambda: hl.Gas(kernel="fast"), "choose from auto, dense, sparse, reference"),
        (lambda: hl.Gas((4, 4, 4)).__setitem__("phase", 4), "phase must be from 0 to 3"),
        (lambda: hl.Gas((4, 4, 4)).__setitem__("rest", 256), "from 0 to 255"),
        (lambda: hl.Gas((4, 4, 4)).__setitem__("density", 1), "cannot be set"),
        (lambda: hl.Gas((4, 4, 4))["quanta"], "unknown register"),
    ],
)
def test_bad_input_is_refused_with_its_cause(attempt, words):
    with pytest.raises(hl.HopfloomError, match=words):
        attempt()


def test_the_native_engine_refuses_what_would_crash_it():
    grid, isa = _native.Grid("fcc12", (4, 4, 4), "open"), "baseline"
    engine, settings, byte = (
        _native.GasEngine(grid, "auto", isa, 1, 0),
        _native.GasSettings(DEFAULTS),
        np.ones(1, np.uint8),
    )
    other = _native.GasEngine(grid, "reference", isa, 1, 0).snapshot()
    attempts = [
        lambda: _native.GasEngine(_native.Grid("oct8", (4, 4, 1), "open"), "auto", isa, 1, 0),
        lambda: _native.GasEngine(_native.Grid("fcc12", (4, 4, 2), "open"), "auto", isa, 1, 0),
        lambda: _native.GasEngine(grid, "auto", isa, 0, 0),
        lambda: engine.advance(-1, 1, settings),
        lambda: engine.advance(0, -1, settings),
        lambda: engine.advance(0, 1, _native.GasSettings({**DEFAULTS, "dwell": 5})),
        lambda: _native.GasSettings({name.replace("dwell", "wait"): n for name, n in DEFAULTS.items()}),
        lambda: engine.read([186], None),
        lambda: engine.read([0], np.array([32], np.int32)),
        lambda: engine.write([0], None, byte),
        lambda: engine.write([0], np.array([-1], np.int32), byte),
        lambda: engine.combine(np.ones((1, 3), np.int8), None),
        lambda: engine.sample(np.ones(3, np.int8), 0, 10),
        lambda: engine.restore(other),
    ]
    for attempt in attempts:
        with pytest.raises(ValueError, match=r"."):
            attempt()
