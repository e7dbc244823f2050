"""The desktop window on a virtual screen, with real keys and clicks."""

import json
import os
import subprocess
import sys
import time
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import numpy as np
import pytest
from PIL import ImageGrab

from hopfloom.render.gl import CHOICE

SCRIPT = """
import json, hopfloom as hl
world = hl.open("hopfion")
hl.show(world)
print(json.dumps([world.tick, [event.label for event in world.events], world.events[-1].tick]))
"""


@pytest.fixture
def display(gl, need):
    need("Xvfb", "xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        yield f":{screen.stdout.readline().strip()}"
        screen.terminate()


def eventually(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("the window never got there")


def test_keys_clicks_and_the_timeline(display):
    environment = {name: value for name, value in os.environ.items() if name != CHOICE} | {"DISPLAY": display}
    environment["BROWSER"] = "true"

    browser = build_opener(HTTPCookieProcessor(), ProxyHandler({}))

    def xdotool(words):
        return subprocess.run(["xdotool", *words.split()], env=environment, capture_output=True, text=True).stdout

    def title():
        assert viewer.poll() is None
        return xdotool("search --name hopfloom getwindowname")

    def lit():
        assert viewer.poll() is None
        return np.asarray(ImageGrab.grab((290, 0, 1280, 590), xdisplay=display))[..., 0] > 110

    with subprocess.Popen([sys.executable, "-c", SCRIPT], env=environment, stdout=subprocess.PIPE) as viewer:
        try:
            eventually(lambda: "tick" in title())
            xdotool("mousemove 420 380 key Home key shift+Right key Left")
            eventually(lambda: "tick 9, paused" in title() and 0.02 < lit().mean() < 0.4)
            threads = lit()
            xdotool("key s")
            eventually(lambda: (lit() != threads).mean() > 0.1)
            xdotool("key s click 1")
            eventually(lambda: "paused" not in title())
            xdotool("mousemove 1260 684 mousemove 640 684 mousedown 1 sleep 0.2 mousemove 1275 684 sleep 0.2 mouseup 1")
            eventually(lambda: "tick 300, paused" in title())
            xdotool("key 3 key bracketright mousemove 500 300 mousedown 1 mousemove 560 320 mouseup 1 key o")
            assert browser.open(viewer.stdout.readline().decode()).status == 200
            xdotool("key 1 key a key Right key Right key Up key Return")  # aimed by keyboard, so no tick is stepped
            eventually(lambda: "paused" not in title())
            xdotool("key Escape key Home key Right")
            eventually(lambda: "tick 1, paused" in title())
            xdotool("key q")
            tick, labels, last_edit_tick = json.loads(viewer.communicate(timeout=60)[0])
            assert (tick, labels[:4]) == (1, ["weave", "throw", "stamp", "stamp"])
            assert (labels[-1], last_edit_tick) == ("throw", 300)
            assert viewer.returncode == 0
        finally:
            viewer.kill()


@pytest.mark.parametrize("scene", ["ising", "slab", "daisy"])
@pytest.mark.slow
def test_every_tool_of_the_other_kinds_is_described(display, scene):
    environment = {name: value for name, value in os.environ.items() if name != CHOICE} | {"DISPLAY": display}

    def xdotool(words):
        assert viewer.poll() is None
        return subprocess.run(["xdotool", *words.split()], env=environment, capture_output=True, text=True).stdout

    with subprocess.Popen([sys.executable, "-m", "hopfloom", "view", scene], env=environment) as viewer:
        try:
            eventually(lambda: "tick" in xdotool("search --name hopfloom getwindowname"))
            xdotool("mousemove 420 380 " + " ".join(f"key {digit} sleep 0.15" for digit in range(1, 7)) + " key Home")
            eventually(lambda: "tick 0, paused" in xdotool("search --name hopfloom getwindowname"))
        finally:
            viewer.kill()
