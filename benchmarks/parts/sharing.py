"""Web pages, meshes and diagrams: how long each takes to write, and how large it is."""

import tempfile
import time
from functools import partial
from pathlib import Path

from browser import browser_page
from timing import report, seconds

import hopfloom as hl

with tempfile.TemporaryDirectory() as folder:
    page = Path(folder, "a.html")
    hl.export("3_1", page)
    print(f"one knot as a page: {page.stat().st_size / 1e6:.1f} MB")
    for name, ticks in {"daisy": None, "life": None, "burn": None, "smash": range(0, 300, 3)}.items():
        taken = seconds(partial(hl.export, hl.open(name), page, ticks))
        print(
            f"{name} as a page of {len(ticks or range(50))} frames: {taken:.2f} s, {page.stat().st_size / 1e6:.1f} MB"
        )
    with browser_page() as tab:
        start = time.perf_counter()
        tab.goto(page.as_uri())
        tab.wait_for_selector("#tick:has-text('tick')")
        print(f"the smash's page shows its first frame after {time.perf_counter() - start:.1f} s, in software WebGL")

    smash = hl.open("smash")
    smash.seek(60)
    for name, source in {"8_19": "8_19", "the smash at tick 60": smash}.items():
        print(f"\n{name}")
        report({suffix: partial(hl.export, source, f"{folder}/a{suffix}") for suffix in (".glb", ".stl", ".svg")})
