"""The commands that compute and report."""

import contextlib
import json
from dataclasses import asdict
from typing import Any

import hopfloom as hl
from hopfloom.cli.common import Commands, Options, add, go_to, open_world, print_table
from hopfloom.errors import HopfloomError


def add_to(commands: Commands) -> None:
    run = add(commands, _run)
    run.add_argument("--ticks", type=int, metavar="N", help="the tick to stop at (default: the scene's)")
    run.add_argument("--export", metavar="FILE", help="write the last tick as .vti, .vtp or .vtu, for ParaView")
    run.add_argument("--json", action="store_true", help="report as JSON")
    weave = add(commands, _weave, source=False)
    weave.add_argument("curves", help="a name, such as 8_19, borromean, torus:3,5 or braid:1,-2,1,-2, or a curve file")
    weave.add_argument("--size", type=int, nargs=3, metavar=("X", "Y", "Z"), help="the box (default: 100 100 80)")
    weave.add_argument("--json", action="store_true", help="report as JSON")


def _run(options: Options) -> None:
    """run a scene without drawing it, and report what is left"""
    world, target = open_world(options), None
    if options.export is not None:
        from hopfloom.files.vtk import export_target

        target = export_target(world, options.export)
    go_to(world, max(world.tick, world.notes.ticks) if options.ticks is None else options.ticks)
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
        print_table(shown | asdict(world.ledger) | {"digest": report["digest"]})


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
