"""The superfluid's law: its tick, its bits and the settings that it accepts."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from yardstick import plain_superfluid

import hopfloom as hl
from hopfloom import _native

SIZE = (24, 20, 16)
TURN = np.linspace(0, 2 * np.pi, 24, endpoint=False)
RING = np.column_stack([12.2 + 6 * np.cos(TURN), 10.1 + 6 * np.sin(TURN), np.full(24, 8.3)])


def with_a_ring(**keys):
    world, psi = hl.Automaton("superfluid", size=SIZE, **keys), plain_superfluid.start([RING], SIZE)
    world["re"], world["im"] = psi.real, psi.imag
    return world, psi


@pytest.mark.parametrize("settings", [{}, {"spacing": 0.9, "dt": 0.17}])
def test_a_tick_agrees_with_the_plain_program_to_rounding(settings):
    world, psi = with_a_ring(**settings)
    world.step()
    psi = plain_superfluid.tick(psi, **settings)
    assert abs(world["re"] + 1j * world["im"] - psi).max() < 1e-6
    assert world.readout()["energy"] == pytest.approx(plain_superfluid.energy(psi, world.settings.spacing), rel=1e-5)


def test_its_vortices_are_the_strands_of_the_world():
    assert hl.topology(with_a_ring()[0]).summary == "0_1"
    assert not hl.Automaton("gray-scott", "oct8", (40, 30)).has_strands


def test_the_bits_are_the_same_for_any_threads_and_instruction_set_and_after_a_rewind(monkeypatch):
    """The box is large enough for three threads to share both its tiles and its seams."""
    digests = set()
    for threads, instruction_set in [(2, None), (3, None), *((1, name) for name in _native.instruction_sets())]:
        if instruction_set:
            monkeypatch.setenv("HOPFLOOM_ISA", instruction_set)
        world = hl.Automaton("superfluid", size=(24, 80, 80), threads=threads)
        world.apply(hl.Fill("ball", center=(1, 1, 1), radius=4, re=(0.5, 1), im=(0, 0.5)))
        world.step(140)
        ahead = world.digest(), world.series["energy"].tobytes()
        for tick in (3, 131, 140):
            world.seek(tick)
        digests |= {ahead, (world.digest(), world.series["energy"].tobytes())}
    assert len(digests) == 1


def test_damping_drains_energy_and_shrinks_a_ring():
    plain, damped = with_a_ring()[0], with_a_ring(damping=0.1)[0]
    for world in (plain, damped):
        world.step(60)
    assert (np.diff(damped.series["energy"]) < 0).all()
    assert 0 < hl.topology(damped).length < 0.9 * hl.topology(plain).length


@pytest.mark.parametrize(("lattice", "size"), [("fcc12", (8, 8, 8)), ("hex6", (32, 16)), ("oct8", (16, 16))])
def test_noise_does_not_blow_up_at_the_edge_of_the_settings_that_are_accepted(lattice, size):
    world = hl.Automaton("superfluid", lattice, size, history_mb=0)
    phase = np.random.default_rng(0).uniform(0, 2 * np.pi, world.grid.shape)
    for spacing, damping in itertools.product((0.2, 0.5, 0.7, 1.0), (0, 0.2)):
        try:
            world.configure(spacing=spacing, damping=damping, dt=0.2)
        except hl.HopfloomError as error:
            world.configure(spacing=spacing, damping=damping, dt=float(re.findall(r"dt = ([\d.]+)", str(error))[-1]))
        world["re"], world["im"] = np.cos(phase), np.sin(phase)
        world.step(10_000)
        assert world["density"].mean() < 1.3


def test_settings_that_could_blow_up_are_refused_with_the_nearest_that_work():
    advice = "with spacing = 0.3 and dt = 0.1, the shortest waves .*; spacing = 0.486 or dt = 0.0419 would work"
    with pytest.raises(hl.HopfloomError, match=advice):
        hl.Automaton("superfluid", size=SIZE, spacing=0.3)
    world = hl.Automaton("superfluid", size=SIZE, spacing=0.486)
    with pytest.raises(hl.HopfloomError, match="would work"):
        world.configure(spacing=0.485)
    assert (world.settings.spacing, world.events) == (0.486, [])


def test_a_saved_run_keeps_few_keyframes_of_reals_and_reopens_exactly(tmp_path):
    world = hl.Automaton("superfluid", size=SIZE)
    world.apply(hl.Weave(RING, fit=False))
    world.schedule(hl.Configure({"damping": 0.01}), 700)
    world.step(1100)
    hl.save(world, tmp_path / "ring.hopf")
    reopened = hl.open(tmp_path / "ring.hopf")
    assert [keyframe.tick for keyframe in reopened.history.keyframes] == [0, 384, 768, 1100]
    for tick in (1100, 767, 0, 1200):
        world.seek(tick)
        reopened.seek(tick)
        assert reopened.digest() == world.digest()


@pytest.mark.parametrize("instruction_set", _native.instruction_sets())
def test_a_kept_run_replays_to_the_bits_that_it_was_saved_with(instruction_set, monkeypatch, caplog):
    """A file holds few keyframes, so the compiler may never change the order of a law's arithmetic."""
    monkeypatch.setenv("HOPFLOOM_ISA", instruction_set)
    world = hl.open(Path(__file__).parents[1] / "data" / "superfluid-2.hopf")
    for tick, digest in {383: "b0bca662d1d0", 299: "82ada4866c59", 0: "cfb9ed889c2e", 420: "d7e3ca0ddf3d"}.items():
        world.seek(tick)
        assert (world.digest()[:12], hl.topology(world).summary) == (digest, "0_1")
    assert not caplog.records
