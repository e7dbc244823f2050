"""Saved runs and export, beside the plain ways of doing the same."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import report, seconds

import hopfloom as hl
from hopfloom.files.formats import formats_for


def smash() -> hl.World:
    world = hl.open("smash")
    world.seek(1000)
    return world


def pulse() -> hl.World:
    world = hl.open("life")
    world.seek(500)
    return world


def gas() -> hl.World:
    world = hl.Gas((100, 100, 80), boil=4)
    world["rest"] = np.random.default_rng(0).integers(0, 32, world.grid.shape)
    world.seek(64)
    return world


with tempfile.TemporaryDirectory() as folder:
    run = Path(folder, "a.hopf")
    hl.export(hl.Field(size=(4, 4, 4)), f"{folder}/imports.vti")
    for make in (smash, pulse, gas):
        world, save = make(), hl.save
        first, size = seconds(partial(save, world, run)), run.stat().st_size
        state = world.history.engine.state()
        plain = seconds(partial(np.savez_compressed, f"{folder}/a.npz", **state))
        print(f"{make.__name__} at tick {world.tick}: {size / 1e6:.2f} MB; first save {first * 1e3:.0f} ms")
        print(
            f"np.savez_compressed of its one state of {sum(a.nbytes for a in state.values()) / 1e6:.1f} MB: {plain * 1e3:.0f} ms"
        )
        jobs = {"save again": partial(save, world, run), "open": partial(hl.open, run)}
        world.seek(min(world.tick, 60 if make is smash else 1000))
        suffixes = [suffix for suffix in formats_for(world) if suffix.startswith(".vt")]
        report(jobs | {f"export {suffix}": partial(hl.export, world, f"{folder}/a{suffix}") for suffix in suffixes})
    series = seconds(partial(hl.export, hl.open("smash"), f"{folder}/a.pvd", range(0, 301, 10)))
    size = sum(file.stat().st_size for file in Path(folder, "a_frames").iterdir())
    print(f"the smash as 31 frames of volume and strands: {series:.2f} s, {size / 1e6:.1f} MB")
