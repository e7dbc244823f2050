import os
import shutil

import pytest
from hypothesis import settings

import hopfloom as hl
from hopfloom.render.gl import working_gl

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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


@pytest.fixture
def smash():
    return hl.open("smash")
