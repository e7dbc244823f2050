import os
import shutil
import signal
from dataclasses import replace

import numpy as np
import pytest
from browser import CHROMIUM, chromium
from hypothesis import settings
from playwright.sync_api import expect

import hopfloom as hl
from hopfloom.render.gl import working_gl

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
expect.set_options(timeout=10_000)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs start with Ctrl-C ignored


@pytest.fixture(scope="session")
def need():
    """Skips a test whose tools are missing, except in CI, which installs them all."""

    def check(*programs, found=True, what=""):
        missing = [name for name in programs if not shutil.which(name)] + [what] * (not found)
        if missing:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {', '.join(missing)}")

    return check


@pytest.fixture(scope="session")
def gl(need):
    try:
        working_gl()
    except hl.HopfloomError:
        need(found=False, what="OpenGL")


@pytest.fixture(scope="module")
def browser(gl, need):
    need(found=CHROMIUM, what="Chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1000, "height": 620}) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(10_000)
        page.on("pageerror", errors.append)
        yield page
        assert not errors


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    """Autosaves and the palette stay out of the real one."""
    home = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(home))
    return home / "hopfloom"


@pytest.fixture
def smash():
    return hl.open("smash")


@pytest.fixture
def eventful():
    """It stands at tick 200 of 300, just after an edit, and has actions still to come."""
    world = hl.Field(size=(40, 30, 24), boundary="periodic", dissipation=9)
    world.apply(hl.Weave(hl.curves("trefoil"), name="knot", radius=9))
    world.schedule(hl.Tow((1, 0, 0), "knot"), 10, every=50)
    world.schedule(hl.Fill("ball", center=(2, 2, 2), radius=1, quanta=np.full(1, 7), spin=(1, 12)), 128, 100, 500)
    world.seek(150)
    world.configure(redshift=1, tension=True)
    world.seek(200)
    world.apply(hl.Throw((5, 5, 2), (1, 1, 0), quanta=30))
    world.seek(300)
    world.seek(200)
    world.notes = replace(world.notes, title="Füße", ticks=77, view={"mode": "slice", "pan": (np.float32(0.5), 0)})
    return world
