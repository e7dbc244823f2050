"""Figures, from Python and from the command line, beside the same tubes drawn by PyVista alone."""

import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pyvista
from timing import command_seconds, seconds

import hopfloom as hl

LARGE = (3000, 2000)
FIGURE = {"background": "white", "colorbar": True, "axes": True, "caption": "Tick {tick}"}


def with_pyvista(world: hl.Field, path: Path) -> None:
    """What a user would write: splines as tubes, with ambient occlusion and supersampling."""
    plotter = pyvista.Plotter(off_screen=True, window_size=LARGE)
    for strand in hl.topology(world).strands:
        tube = pyvista.Spline(np.vstack([strand.path, strand.path[:1]])).tube(radius=0.6)
        plotter.add_mesh(tube, color="orange", smooth_shading=True)
    plotter.enable_ssao(radius=4)
    plotter.enable_anti_aliasing("ssaa")
    plotter.screenshot(path)
    plotter.close()


if __name__ == "__main__":
    smash, gas, fluid = hl.open("smash"), hl.open("slab"), hl.open("untying")
    smash.seek(90), gas.seek(20), fluid.seek(500)
    walk = np.random.default_rng(0).normal(size=(20_000, 3)).cumsum(axis=0)
    cases = {
        "the smash, glow": (smash, {}),
        "the smash, solid": (smash, {"style": "solid"}),
        "the smash, a slanted slice": (smash, {"normal": (1, 2, 3)}),
        "the smash, a surface": (smash, {"level": 300, "style": "solid"}),
        "the gas, solid": (gas, {"style": "solid"}),
        "a vortex knot and its sound": (fluid, {}),
        "8_19 without weaving, solid": ("8_19", {"style": "solid"}),
        "a random ring of 20,000 points, solid": (walk, {"style": "solid", "closed": True}),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "figure.png")
        print("| 3,000×2,000 PNG | seconds |\n|---|---|")
        jobs = {
            label: partial(hl.screenshot, world, path, LARGE, **FIGURE, **view)
            for label, (world, view) in cases.items()
        }
        for label, job in jobs.items():
            print(f"| {label} | {median(seconds(job) for _ in range(3)):.2f} |", flush=True)
        print(f"| the smash's closed strands, by PyVista alone | {seconds(partial(with_pyvista, smash, path)):.2f} |")
        words = f"render smash -o {path} --overwrite --tick 90 --size 3000 2000 --set view.style=solid"
        taken = median(command_seconds(words, folder) for _ in range(3))
        print(f"| the smash, solid, from the command line | {taken:.2f} |")
