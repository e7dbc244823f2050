"""The commands that say what there is."""

import json
import sys

from hopfloom.base.errors import HopfloomError
from hopfloom.cli.common import Commands, Options, add, print_table


def add_to(commands: Commands) -> None:
    add(commands, _scenes, source=False).add_argument("--json", action="store_true", help="list as JSON")
    add(commands, _doctor, source=False)


def _scenes(options: Options) -> None:
    """list the built-in scenes"""
    from hopfloom.scenes.catalogue import catalogue

    if options.json:
        print(json.dumps(catalogue()))
    else:
        print_table({scene["name"]: scene["about"] for scene in catalogue()})


def _doctor(options: Options) -> None:
    """report what this machine offers, and how to get what it lacks"""
    from importlib.metadata import version

    from hopfloom.base import machine
    from hopfloom.render import gl

    report = {name: version(name) for name in ("hopfloom", "numpy", "vtk", "trame")}
    report |= {"python": sys.version.split()[0], "instruction set": machine.instruction_set()}
    report["threads"] = str(machine.thread_count())
    try:
        report["graphics"] = f"OpenGL through {gl.working_gl()}"
        report["window"] = "yes" if gl.has_screen() else "no X display with OpenGL; `hopfloom view` uses the browser"
    except HopfloomError as error:
        report["graphics"] = f"missing: {error}"
    print_table(report)
