"""Finds an OpenGL that works. VTK crashes on one that does not, so each is tried in a child process."""

import functools
import os
import subprocess
import sys

from hopfloom.base.errors import HopfloomError

CHOICE = "VTK_DEFAULT_OPENGL_WINDOW"
WINDOWS = {"X": "vtkXOpenGLRenderWindow", "EGL": "vtkEGLRenderWindow", "OSMesa": "vtkOSOpenGLRenderWindow"}
NO_GL = "drawing needs OpenGL, and none works here; on Debian or Ubuntu, run: sudo apt install libosmesa6"

_PROBE = """
import sys
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
import vtkmodules.vtkRenderingOpenGL2
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkRenderingCore import vtkRenderer, vtkRenderWindow
window, renderer, pixels = vtkRenderWindow(), vtkRenderer(), vtkUnsignedCharArray()
renderer.SetBackground(1, 0, 0)
# When the window that was asked for does not work, VTK falls back on another kind without an error.
if sys.argv[1] and not window.IsA(sys.argv[1]):
    sys.exit(1)
window.SetOffScreenRendering(True)
window.SetSize(8, 8)
window.AddRenderer(renderer)
window.Render()
window.GetPixelData(0, 0, 0, 0, True, pixels, 0)
sys.exit(pixels.GetTuple(0) != (255, 0, 0))
"""


@functools.cache
def working_gl() -> str:
    """The name of the first OpenGL that draws, which VTK will use from now on."""
    if chosen := os.environ.get(CHOICE):
        if not _draws(chosen):
            raise HopfloomError(f"{CHOICE} is {chosen}, which does not draw; unset it. If it still fails: {NO_GL}")
        return next((name for name, window in WINDOWS.items() if window == chosen), chosen)
    if sys.platform != "linux" and _draws(""):
        return "native"
    for name, window in WINDOWS.items():
        if (name != "X" or os.environ.get("DISPLAY")) and _draws(window):
            os.environ[CHOICE] = window
            return name
    raise HopfloomError(NO_GL)


def has_screen() -> bool:
    return working_gl() in ("X", "native")


def _draws(window: str) -> bool:
    environment = {**os.environ, CHOICE: window} if window else None
    command = [sys.executable, "-P", "-c", _PROBE, window]
    try:
        probe = subprocess.run(command, env=environment, capture_output=True, timeout=60)
    except subprocess.TimeoutExpired:
        return False
    return probe.returncode == 0
