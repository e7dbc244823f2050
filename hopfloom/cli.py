"""The `hopfloom` command. Each command imports what it needs, so that `--help` is instant."""

import argparse
import contextlib
import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn

import hopfloom as hl
from hopfloom.errors import HopfloomError
from hopfloom.paths import destination

Options = argparse.Namespace


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words.insert(0, "serve")
    try:
        options = _parser().parse_args(words)
        options.command(options)
        sys.stdout.flush()
    except HopfloomError as error:
        print(f"hopfloom: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("hopfloom: out of memory; use a smaller world.size or world.history_mb", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


def _serve(options: Options) -> None:
    """open the viewer in a browser (the default)"""
    from hopfloom.app import launch

    launch.serve(_controller(options), options.port, browser=not options.no_browser)


def _view(options: Options) -> None:
    """open the viewer in a window, or with no screen in a browser"""
    from hopfloom.app import launch

    launch.view(_controller(options))


def _run(options: Options) -> None:
    """run a scene without drawing it, and report what is left"""
    world, target = _open(options), None
    if options.export is not None:
        from hopfloom.files.vtk import export_target

        target = export_target(world, options.export)
    _go_to(world, max(world.tick, world.notes.ticks) if options.ticks is None else options.ticks)
    if target:
        hl.export(world, target)
    report = {"tick": world.tick, "digest": world.digest(), "ledger": asdict(world.ledger)}
    shown = {"scene": world.notes.title, "world": world.grid, "tick": world.tick}
    if world.grid.dimensions == 3:
        found, linking = hl.topology(world), None
        with contextlib.suppress(HopfloomError):  # too many strands to link must not cost the rest of the report
            linking = found.total_linking
        report |= {"strands": len(found.strands), "knots": _knot_names(found), "total_linking": linking}
        shown |= {"strands": len(found.strands), "knots": found.summary, "total linking": linking}
    if options.json:
        print(json.dumps(report))
    else:
        _print_table(shown | asdict(world.ledger) | {"digest": report["digest"]})


def _weave(options: Options) -> None:
    """weave a knot or link, and prove that the lattice holds it"""
    field = hl.Field(size=options.size)
    field.apply(hl.Weave(options.curves))
    found, proof = hl.topology(field), field.events[-1].edit.memo
    skipped, inflated = proof["skipped"].tolist(), proof["inflated"].item()
    if options.json:
        knots = {"knots": _knot_names(found), "linking": found.linking.tolist()}
        print(json.dumps(knots | {"size": field.grid.size, "inflated": inflated, "skipped": skipped}))
        return
    print(found.strands[0].knot if len(found.strands) == 1 else found)
    print(f"Woven in {field.grid}{', after inflating' * inflated}. The strands have the invariants of the curves.")
    if skipped:
        print(f"Too tangled to check: {'; '.join(skipped)}.")


def _knot_names(found: Any) -> list[str | None]:
    return [strand.knot and strand.knot.name for strand in found.strands]


def _render(options: Options) -> None:
    """save a picture of a scene"""
    from hopfloom.render.pictures import FORMATS

    target, world = destination(options.output, *FORMATS), _open(options)
    _go_to(world, world.tick if options.tick is None else options.tick)
    hl.screenshot(world, target, options.size)
    print(target)


def _scenes(options: Options) -> None:
    """list the built-in scenes"""
    from hopfloom.scenes.loader import catalogue

    if options.json:
        print(json.dumps(catalogue()))
    else:
        _print_table({scene["name"]: scene["about"] for scene in catalogue()})


def _doctor(options: Options) -> None:
    """report what this machine offers, and how to get what it lacks"""
    from importlib.metadata import version

    from hopfloom.render import gl
    from hopfloom.worlds import machine

    report = {name: version(name) for name in ("hopfloom", "numpy", "vtk", "trame")}
    report |= {"python": sys.version.split()[0], "instruction set": machine.instruction_set()}
    report["threads"] = str(machine.thread_count())
    try:
        report["graphics"] = f"OpenGL through {gl.working_gl()}"
        report["window"] = "yes" if gl.has_screen() else "no X display with OpenGL; `hopfloom view` uses the browser"
    except HopfloomError as error:
        report["graphics"] = f"missing: {error}"
    _print_table(report)


def _open(options: Options) -> "hl.World[Any]":
    return hl.open(options.source, dict(map(_override, options.set)))


def _controller(options: Options) -> Any:
    from hopfloom.app.controller import Controller
    from hopfloom.scenes.loader import BUILT_IN

    world, name = _open(options), options.source.lower()
    return Controller(world, name if name in BUILT_IN else Path(options.source).name)


def _override(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals and value):
        raise HopfloomError(f"--set takes KEY=VALUE, such as throw.quanta=10, not {text!r}")
    items = [item.strip() for item in value.strip("[]()").split(",")]
    if key.endswith(("curves", "title", "about", "name", "what")):  # text, even where it looks like a number: 8_19
        return key, value.strip("\"'")
    values = [_typed(item) for item in items]
    return key, values if len(values) > 1 else values[0]


def _typed(word: str) -> Any:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(word)
    return {"true": True, "false": False}.get(word.lower(), word.strip("\"'"))


def _go_to(world: "hl.World[Any]", tick: int) -> None:
    from tqdm import tqdm

    from hopfloom.worlds.world import TICK

    with tqdm(initial=world.tick, total=TICK.check("the tick", tick), unit="tick", delay=1, disable=None) as progress:
        while world.tick != tick:
            world.seek(min(tick, world.tick + 64))
            progress.update(world.tick - progress.n)


def _print_table(rows: dict[str, Any]) -> None:
    width = max(map(len, rows))
    for name, value in rows.items():
        print(f"{name:{width}}  {value:{',' * isinstance(value, int)}}")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise HopfloomError(f"{message}; see `{self.prog} --help`")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="hopfloom", description=hl.__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(function: Callable[[Options], None], *, source: bool = True) -> argparse.ArgumentParser:
        command = commands.add_parser(function.__name__[1:], help=function.__doc__, description=function.__doc__)
        command.set_defaults(command=function)
        if source:
            command.add_argument("source", nargs="?", default="smash", help="a scene's name or file (default: smash)")
            example = "change the scene, as in throw.quanta=10 or view.mode=slice; may be repeated"
            command.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=example)
        return command

    serve = add(_serve)
    serve.add_argument("--port", type=int, default=0, help="the port on 127.0.0.1 (default: any free one)")
    serve.add_argument("--no-browser", action="store_true", help="only print the address")
    add(_view)
    run = add(_run)
    run.add_argument("--ticks", type=int, metavar="N", help="the tick to stop at (default: the scene's)")
    run.add_argument("--export", metavar="FILE", help="write the last tick as .vti, .vtp or .vtu, for ParaView")
    run.add_argument("--json", action="store_true", help="report as JSON")
    render = add(_render)
    render.add_argument("-o", "--output", required=True, metavar="FILE", help="a .png or .jpg")
    render.add_argument("--tick", type=int, metavar="N", help="the tick to draw (default: where the scene opens)")
    render.add_argument("--size", type=int, nargs=2, default=(1600, 900), metavar=("W", "H"), help="in pixels")
    weave = add(_weave, source=False)
    weave.add_argument("curves", help="a name, such as 8_19, borromean, torus:3,5 or braid:1,-2,1,-2, or a curve file")
    weave.add_argument("--size", type=int, nargs=3, metavar=("X", "Y", "Z"), help="the box (default: 100 100 80)")
    weave.add_argument("--json", action="store_true", help="report as JSON")
    add(_scenes, source=False).add_argument("--json", action="store_true", help="list as JSON")
    add(_doctor, source=False)
    return parser
