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
    run, save = Path(folder, "a.hopf"), hl.save
    hl.export(hl.Field(size=(4, 4, 4)), f"{folder}/imports.vti")
    for make in (smash, pulse, gas):
        world = make()
        first, state = seconds(partial(save, world, run)), world.history.engine.state()
        megabytes = run.stat().st_size / 1e6, sum(values.nbytes for values in state.values()) / 1e6
        print("\n{} at tick {}: {:.2f} MB; one state is {:.1f} MB".format(make.__name__, world.tick, *megabytes))
        print(f"first save: {first * 1e3:.0f} ms")
        plain = partial(np.savez_compressed, f"{folder}/a.npz", **state)
        report({"save again": partial(save, world, run), "np.savez_compressed": plain, "open": partial(hl.open, run)})
        world.seek(60 if make is smash else world.tick)  # while it has strands
        suffixes = [suffix for suffix in formats_for(world) if suffix.startswith(".vt")]
        report({f"export {suffix}": partial(hl.export, world, f"{folder}/a{suffix}") for suffix in suffixes})
    series = seconds(partial(hl.export, hl.open("smash"), f"{folder}/a.pvd", range(0, 301, 10)))
    size = sum(file.stat().st_size for file in Path(folder, "a_frames").iterdir())
    print(f"\nthe smash as 31 frames of volume and strands: {series:.2f} s, {size / 1e6:.1f} MB")
