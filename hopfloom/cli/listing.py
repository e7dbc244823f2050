"""The commands that say what there is."""

import json
import sys

from hopfloom.base.errors import HopfloomError
from hopfloom.cli.common import Commands, Options, add, print_table


def add_to(commands: Commands) -> None:
    add(commands, _scenes, source=False).add_argument("--json", action="store_true", help="list as JSON")
    add(commands, _laws, source=False).add_argument("name", nargs="?", help="the law to print (default: list them all)")
    add(commands, _doctor, source=False)


def _scenes(options: Options) -> None:
    """list the built-in scenes"""
    from hopfloom.scenes.catalogue import catalogue

    if options.json:
        print(json.dumps(catalogue()))
    else:
        print_table({scene["name"]: scene["about"] for scene in catalogue()})


def _laws(options: Options) -> None:
    """list the built-in laws, or print one to copy and change"""
    from hopfloom.laws.declarations import read_law
    from hopfloom.laws.settings import BUILT_IN, built_in_text

    if options.name is None:
        print_table({name: read_law(built_in_text(name)).about.partition("\n")[0] for name in BUILT_IN})
    else:
        sys.stdout.buffer.write(built_in_text(options.name).encode())  # a .law file is UTF-8 in any locale


def _doctor(options: Options) -> None:
    """check the installation and the graphics, and say how to fix what is missing"""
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
