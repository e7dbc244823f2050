"""The commands that compute and report."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import hopfloom as hl
from hopfloom.base.errors import HopfloomError
from hopfloom.cli.common import (
    Commands,
    Options,
    add,
    add_overwrite,
    exiting_on_sigterm,
    open_world,
    overrides,
    print_table,
    tell,
)
from hopfloom.cli.identifying import add_selection, selection

if TYPE_CHECKING:
    from hopfloom.files.checkpoints import Checkpoints


def add_to(commands: Commands) -> None:
    run = add(commands, _run)
    run.add_argument("--ticks", type=int, metavar="N", help="the tick to stop at (default: the scene's)")
    run.add_argument("--save", metavar="FILE", help="save progress to a .hopf file, or resume from that file")
    export = "export the last tick, or the whole run if FILE is .pvd or .html; see `hopfloom export --help`"
    run.add_argument("--export", metavar="FILE", help=export)
    run.add_argument("--every", type=int, metavar="K", help="ticks between exported frames (default: about 50 frames)")
    run.add_argument(
        "--parts", nargs="+", metavar="PART", help="what a .pvd holds: volume, flat, torus, strands, things"
    )
    weave = add(commands, _weave, source=False)
    weave.add_argument("curves", help="a curve file, or a name such as 8_19, borromean, torus:3,5 or braid:1,-2,1,-2")
    add_selection(weave, "the first")
    weave.add_argument("--size", type=int, nargs=3, metavar=("X", "Y", "Z"), help="the box size (default: 100 100 80)")
    weave.add_argument("--save", metavar="FILE", help="save the woven world as a .hopf run")
    add_overwrite(run, "replace existing files; --save still resumes the same run")
    add_overwrite(weave)
    for command in (run, weave):
        command.add_argument("--json", action="store_true", help="report as JSON")


@exiting_on_sigterm()
def _run(options: Options) -> None:
    """run a scene or a saved run without drawing it, and report the outcome"""
    from hopfloom.core.seeking import go_to
    from hopfloom.core.world import TICK

    world = open_world(options)
    last = TICK.check("--ticks", max(world.tick, world.notes.ticks) if options.ticks is None else options.ticks)
    options.parts = options.parts and " ".join(options.parts).replace(",", " ").split()
    frames = _planned_frames(options, world, last)
    if options.save is None:
        go_to(world, last)
    else:
        from hopfloom.files.checkpoints import Checkpoints

        checkpoints = Checkpoints(options.save, world, overrides(options), options.overwrite)
        if checkpoints.world is not world:
            world = checkpoints.world
            tell(f"Resuming {options.save}, which has reached tick {world.last_tick:,}.")
        _run_and_save(checkpoints, last)
    if options.export is not None:
        hl.export(world, options.export, frames, options.parts)
    _report(world, options.json)


def _planned_frames(options: Options, world: "hl.World[Any]", last: int) -> Sequence[int] | None:
    """The ticks of the exported series. This checks the export, so that a mistake is refused before the run."""
    if options.export is None:
        if options.every is not None or options.parts:
            raise HopfloomError("--every and --parts shape a time series, so they need --export FILE.pvd")
        return None
    from hopfloom.base.parameters import Whole
    from hopfloom.core.world import MAX_TICK
    from hopfloom.files.exporting import plan, spaced
    from hopfloom.files.formats import TIMELINES

    frames: Sequence[int] | None = spaced(last) if options.export.lower().endswith(TIMELINES) else None
    if options.every is not None:
        frames = range(0, last + 1, Whole(1, MAX_TICK).check("--every", options.every))
    plan(world, options.export, frames, options.parts)
    return frames


def _run_and_save(checkpoints: "Checkpoints", last: int) -> None:
    from hopfloom.core.seeking import go_to

    world = checkpoints.world
    try:
        go_to(world, last, checkpoints.save_if_due)
        checkpoints.save()
    except (KeyboardInterrupt, SystemExit):
        checkpoints.save()
        tell(f"Saved {checkpoints.target} at tick {world.tick:,}; the same command resumes it.")
        raise
    except HopfloomError:  # what came before a scheduled action that failed is kept
        checkpoints.save()
        raise


def _report(world: "hl.World[Any]", as_json: bool) -> None:
    from hopfloom.files.outcome import apart_from, names_for_json, strands_left

    (found, strands), readout = strands_left(world), world.readout()
    if as_json:
        report = {"tick": world.tick, "digest": world.digest(), "ledger": world.accounts()}
        knots = names_for_json(found) if found else {}
        print(json.dumps(report | strands | knots | ({"readout": readout} if readout else {})))
    else:
        heading = {"scene": world.notes.title, "world": str(world.grid), "tick": world.tick}
        figures = apart_from({*heading, *strands, "digest"}, readout | world.books())
        rows = heading | strands | figures | {"digest": world.digest()}
        print_table({name.replace("_", " "): value for name, value in rows.items()})


def _weave(options: Options) -> None:
    """lay a knot or link into the lattice, and prove that its type is unchanged"""
    from hopfloom.base.paths import destination
    from hopfloom.core.registry import ACTIONS, KINDS
    from hopfloom.core.world import Notes
    from hopfloom.files.outcome import names_for_json
    from hopfloom.files.runs import SUFFIX

    if options.save is not None:
        destination(options.save, SUFFIX)  # so that it is refused before the weaving
    make: Any = KINDS.find("field")
    field = make(size=options.size)
    field.apply(ACTIONS.find("weave").from_keys({"curves": options.curves, **selection(options)}))
    found, proof = hl.topology(field), field.events[-1].edit.memo
    skipped, inflated = proof["skipped"].tolist(), proof["inflated"].item()
    if options.save is not None:
        field.notes = Notes(Path(options.curves).name)
        hl.save(field, options.save)
    if options.json:
        knots = names_for_json(found) | {"linking": found.linking.tolist()}
        print(json.dumps(knots | {"size": field.grid.size, "inflated": inflated, "skipped": skipped}))
        return
    print(found.strands[0].knot if len(found.strands) == 1 else found)
    print(f"Woven in {field.grid}{', after inflating' * inflated}. The strands have the invariants of the curves.")
    if skipped:
        print(f"Too tangled to check: {'; '.join(skipped)}.")
