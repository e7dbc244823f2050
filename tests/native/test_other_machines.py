"""The same results on other processors, and the right behaviour on other systems."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy._core._multiarray_umath import __cpu_features__

import hopfloom as hl
from hopfloom.render import canvas
from hopfloom.render import gl as graphics
from hopfloom.worlds.pulse import arithmetic

ROOT = Path(__file__).parents[2]
OLD_NUMPY = {"NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR"}
OLD_PROCESSOR = OLD_NUMPY | {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-AVX512F", "HOPFLOOM_ISA": "baseline"}
on_x86 = pytest.mark.skipif(not __cpu_features__.get("X86_V3"), reason="needs a processor with AVX2")

DIGESTS = """
import json, sys, hopfloom as hl
for path in sys.argv[1:]:
    pulse = hl.open(path)
    print(json.dumps([pulse.seek(tick) or pulse.digest() for tick in range(0, pulse.end_tick, 5)]))
"""
LIFE = """
ticks = 260
actions = [
  {do = "paint", tick = 20, every = 50, at = [30.3, 30], radius = 3, through = [[35, 31.7], [2, 60]]},
  {do = "add_body", tick = 50, at = [9.1, 50], mass = 900, velocity = [0.3, -0.1], well = true},
  {do = "add_disc", tick = 130, every = 20, until = 190, count = 1500},
  {do = "add_site", tick = 140, at = [5.5, 7]},
  {do = "clear", tick = 150, region = "ball", center = [20, 20], radius = 6},
  {do = "configure", tick = 160, settings = {softening = 1.7, substeps = 2}},
]
[world]
kind = "pulse"
level = 4
life = 80
decay = 20
dilation_depth = 50
"""


def python(script, *arguments, **environment):
    command = [sys.executable, "-c", script, *arguments]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@on_x86
def test_a_pulse_runs_and_replays_to_the_same_bits_on_an_old_processor(tmp_path):
    (scene := tmp_path / "life.toml").write_text(LIFE)
    pulse = hl.open(scene)
    wanted = [pulse.seek(tick) or pulse.digest() for tick in range(0, 260, 5)]
    assert pulse.done
    hl.save(pulse, tmp_path / "life.hopf")
    printed = python(DIGESTS, scene, tmp_path / "life.hopf", **OLD_PROCESSOR)
    assert [json.loads(line) for line in printed.splitlines()] == [wanted, wanted]


@on_x86
def test_vortices_are_woven_to_the_same_bits_on_an_old_processor():
    script = "import hopfloom as hl; print(hl.open('vortex-dance').digest(), hl.open('untying').digest())"
    assert python(script, **OLD_PROCESSOR).split() == [hl.open(name).digest() for name in ("vortex-dance", "untying")]


# Both files are a whole life under version 1 of the law, with no keyframe but the first. A replay that leaves the
# recorded readings by one bit logs a warning. It must survive a fork and another save.
REPLAY = """
import sys, hopfloom as hl
hl.save(hl.open(sys.argv[1]).fork(), sys.argv[2])
pulse = hl.open(sys.argv[2])
for tick in (pulse.last_tick, 125, 140):
    pulse.seek(tick)
"""


@on_x86
@pytest.mark.parametrize("processor", ["avx512", "baseline"])
def test_a_run_of_the_first_law_still_replays_on_the_processor_that_made_it(processor, tmp_path):
    if sys.platform != "linux" or (processor == "avx512" and not __cpu_features__["X86_V4"]):
        pytest.skip("needs the kind of machine that saved the run")
    run = ROOT / "tests" / "data" / f"pulse-1-{processor}.hopf"
    python(REPLAY, run, tmp_path / "again.hopf", **(OLD_NUMPY if processor == "baseline" else {}))


def test_the_portable_functions_agree_with_numpy():
    x = np.random.default_rng(0).uniform(-30, 30, 2000)
    assert arithmetic.exp(x) == pytest.approx(np.exp(x), rel=1e-14)
    assert arithmetic.power(abs(x), 1.2) == pytest.approx(abs(x) ** 1.2, rel=1e-14)
    assert np.array(arithmetic.cos_sin(x)) == pytest.approx(np.array([np.cos(x), np.sin(x)]), abs=1e-14)
    assert arithmetic.product(0.3 - 2j, x + 1j) == pytest.approx((0.3 - 2j) * (x + 1j), rel=1e-14)
    assert [arithmetic.power(128, 1), arithmetic.power(100, 0), arithmetic.power(0, 1.2)] == [128, 1, 0]
    assert (arithmetic.exp2(-math.inf), arithmetic.cos_sin(0)) == (0, (1, 0))


def test_a_display_that_does_not_work_is_not_taken_for_a_screen(gl, monkeypatch):
    if not graphics._draws(graphics.WINDOWS["OSMesa"]):
        pytest.skip("needs OSMesa")
    monkeypatch.delenv(graphics.CHOICE, raising=False)
    script = "from hopfloom.render import gl; print(gl.has_screen())"
    assert python(script, DISPLAY="not a display") == "False\n"


def test_a_cocoa_canvas_is_not_connected_to_a_view(gl, monkeypatch):
    calls = []

    class CocoaWindow:
        def IsA(self, name):
            return name == "vtkCocoaRenderWindow"

        def __getattr__(self, method):
            return lambda *arguments: calls.append((method, *arguments))

    monkeypatch.setattr(canvas, "vtkRenderWindow", CocoaWindow)
    canvas.Canvas()
    assert ("SetConnectContextToNSView", False) in calls


def test_the_build_stops_on_windows_and_points_to_wsl(need, tmp_path):
    need("cmake")
    (script := tmp_path / "windows.cmake").write_text(f'set(CMAKE_HOST_WIN32 1)\ninclude("{ROOT}/CMakeLists.txt")')
    result = subprocess.run(["cmake", "-P", script], capture_output=True, text=True)
    assert result.returncode == 1
    assert "WSL" in result.stderr
