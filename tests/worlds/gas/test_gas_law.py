"""Every kernel of the gas against the yardstick, bit for bit."""

from dataclasses import astuple

import numpy as np
import pytest
from yardstick.plain_gas import CANONICAL, DEFAULTS, PlainGas

import hopfloom as hl
from hopfloom import _native

KERNELS = ("reference", "dense", "sparse", "auto")
BOUNDARIES = ("periodic", "open", "wall")


def random_settings(random):
    """Each is at its default, at an end of its range, low enough to act on thin gas, or anywhere."""
    share_on = random.choice([0.15, 0.4, 0.9])
    settings = {}
    for name, kind, *_ in hl.Gas.settings_type.parameters():
        low, high = getattr(kind, "low", 0), getattr(kind, "high", 1)
        values = [low, high, *random.integers(low, min(high, 12) + 1, 2), *random.integers(low, high + 1, 2)]
        if random.random() < share_on:
            settings[name] = int(random.choice(values))
    return settings


def random_registers(random, gas):
    """Scattered sites or one lump, thin or saturated, with some registers and frequencies left empty."""
    shape = gas.grid.shape
    chosen = random.random(shape) < random.choice([0.003, 0.2, 1])
    if random.random() < 0.3:
        offsets = (gas.positions - random.random(3) * gas.grid.size + 3) % gas.grid.size
        chosen = (offsets < 6).all(axis=-1)
    registers = {}
    for name in gas.registers:
        full = gas.shape_of(name)
        low, high = [(0, 2), (0, 2), (0, 6), (0, 40), (0, 256), (250, 256)][random.integers(6)]
        low, high = (0, 4) if name == "phase" else (low, high)
        in_use = random.random((*full[:-3], 1, 1, 1)[-4:] if len(full) == 5 else ()) < 0.65
        registers[name] = random.integers(low, high, full, np.uint8) * (chosen & in_use)
    return registers


def assert_equal(gas, plain):
    for name in gas.registers:
        assert np.array_equal(gas[name], plain[name]), f"{name} at tick {gas.tick}"
    for ours, theirs in zip(astuple(gas.ledger), plain.ledger, strict=True):
        assert np.array_equal(ours, theirs), f"the ledger at tick {gas.tick}"


def assert_all_follow_yardstick(random, monkeypatch, size, engines, ticks):
    boundary, seed, settings = random.choice(BOUNDARIES), random.integers(2**32), random_settings(random)
    plain, gases = PlainGas(size, boundary, int(seed), **settings), []
    for kernel, instruction_set, threads in engines:
        monkeypatch.setenv("HOPFLOOM_ISA", instruction_set)
        gases.append(hl.Gas(size, boundary, seed, kernel, threads=threads, **settings))
    for world in (plain, *gases):
        world.step(int(seed % 36))  # the turns of the channels, and the beat
    for stride in ticks:
        if stride == ticks[0] or random.random() < 0.2:
            for name, values in random_registers(random, gases[0]).items():
                plain[name][...] = values
                for gas in gases:
                    gas[name] = values
        elif random.random() < 0.4:
            plain.settings = DEFAULTS | random_settings(random)
            for gas in gases:
                gas.configure(**plain.settings)
        plain.step(stride)
        for gas in gases:
            gas.step(stride)
            assert_equal(gas, plain)


@pytest.mark.parametrize("case", range(90))
def test_small_boxes(case, monkeypatch):
    random, sets = np.random.default_rng(case), _native.instruction_sets()
    size = tuple(int(side) for side in 2 * random.integers(2, [12, 7, 5]))
    engines = [("reference", sets[0], 1), *((KERNELS[1 + (case + k) % 3], name, 1) for k, name in enumerate(sets))]
    assert_all_follow_yardstick(random, monkeypatch, size, engines, (1, 2, 5))


@pytest.mark.parametrize("case", range(18))
def test_boxes_that_threads_share(case, monkeypatch):
    random, sets = np.random.default_rng(1000 + case), _native.instruction_sets()
    size = [(22, 14, 46), (150, 6, 26), (4, 70, 38), (70, 38, 4), (26, 22, 14), (300, 4, 12)][case % 6]
    engines = [(kernel, random.choice(sets), random.choice([2, 3, 7])) for kernel in KERNELS[case % 4 > 0 :]]
    assert_all_follow_yardstick(random, monkeypatch, size, engines, (1, 4))


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("kernel", ["sparse", "auto"])
def test_a_lump_spreads_through_vacuum_and_round_the_box(kernel, boundary):
    size = (70, 26, 24)
    gas, plain = hl.Gas(size, boundary, kernel=kernel, threads=2, **CANONICAL), PlainGas(size, boundary, **CANONICAL)
    plain["rest"][:3, -3:, :2] = 200
    gas["rest"] = plain["rest"]
    gas.step(40), plain.step(40)
    assert_equal(gas, plain)


@pytest.mark.parametrize("kernel", KERNELS)
def test_vacuum_is_a_fixed_point_under_any_settings(kernel):
    random = np.random.default_rng(0)
    gas = hl.Gas((8, 6, 4), kernel=kernel)
    gas["phase"] = phase = random.integers(4, size=gas.grid.shape)
    for _ in range(20):
        gas.configure(**random_settings(random))
        gas.step()
    assert [name for name in gas.registers if gas[name].any()] == ["phase"]
    assert np.array_equal(gas["phase"], phase)
