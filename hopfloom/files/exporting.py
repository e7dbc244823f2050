"""Export: checks what is asked for, and hands it to the writer of that format."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.base.machine import require_memory
from hopfloom.base.output_guard import active_guard, guarding_outputs
from hopfloom.base.parameters import Choice
from hopfloom.base.paths import destination, replacing
from hopfloom.core.world import World, a_world, tick_list
from hopfloom.files import curve_files, datasets, drawn, vtk
from hopfloom.files.formats import CURVES, DRAWN, PAGE, SERIES, SUFFIXES, formats_for, parts_of
from hopfloom.knots.selecting import CurveSpec
from hopfloom.render.curves import Curves, subject_of

COPIES = 6  # of each exported value, at the peak of writing a volume
USUAL_FRAMES, MOST_FRAMES, MOST_PAGE_FRAMES = 50, 100_000, 10_000


def to_pyvista(world: World[Any]) -> Any:
    """The world at this tick, for PyVista.

    Args:
        world: Any world.

    Returns:
        An `UnstructuredGrid` with a point for each node, in the order of a flattened register. Its arrays are the
            registers and what is derived from them. The tick and the ledger are field data.
    """
    _require_room(a_world(world))
    with world.lock:
        return datasets.nodes(world)


def export(
    world: World[Any] | CurveSpec,
    path: str | os.PathLike[str],
    ticks: Iterable[int] | None = None,
    parts: str | Iterable[str] | None = None,
    **view: Any,
) -> None:
    """Write the world for other people and other programs. The world stays as it is.

    Args:
        world: A world, or anything that `hl.curves` takes.
        path: Its suffix chooses the format: .html for a web page, .glb or .stl for a mesh, .svg for a knot diagram,
            .txt, .vect or .obj for curves, and for ParaView .vti, .vtp, .vts, .vtu or a time series, .pvd.
        ticks: The frames of a page or a series; by default about 50 along the timeline.
        parts: For a series, some of "volume", "flat", "torus", "strands" and "things"; by default all that there are.
        **view: For a page, a mesh or a diagram, the keys of a scene's [view] table. Curves also take `frame`, `chain`,
            `box` and `closed`.

    Example:
        hl.export(hl.open("smash"), "smash.html", range(0, 301, 3), background="white")
    """
    subject, keys = subject_of(world, view)
    target, chosen, names = plan(subject, path, ticks, parts)
    suffix = target.suffix.lower()
    if keys and suffix not in DRAWN:
        raise HopfloomError(f"a {suffix} file holds data and no picture, so it takes no option {next(iter(keys))!r}")
    if suffix == SERIES:
        with guarding_outputs(overwrite=True) as guard:  # two series at once would mix their frames
            guard.claim(target)
            vtk.write_series(subject, target, chosen, names)
        return
    if chosen:
        subject = subject.fork()
    with subject.lock, replacing(target) as draft:
        if suffix in DRAWN:
            draft.write_bytes(drawn.contents(subject, suffix, keys, chosen))
        elif isinstance(subject, Curves) and suffix in CURVES:
            draft.write_text(curve_files.text_of(subject.lines, subject.closed, suffix), encoding="utf-8")
        elif isinstance(subject, Curves):
            vtk.write(datasets.bare_curves(subject), draft)
        elif suffix in CURVES:
            rings = curve_files.closed_strands(subject)
            draft.write_text(curve_files.text_of(rings, [True] * len(rings), suffix), encoding="utf-8")
        else:
            vtk.write(datasets.PARTS[names[0]](subject) if names else datasets.nodes(subject), draft)


def plan(world: World[Any], path: str | os.PathLike[str], ticks: Any, parts: Any) -> tuple[Path, list[int], list[str]]:
    """Check the arguments of `export` before any work is done. Returns the file, the ticks and the parts."""
    target, is_woven = destination(path, *SUFFIXES), not isinstance(world, Curves)
    if (suffix := target.suffix.lower()) not in (formats := formats_for(world)):
        subject = f"this {world.kind}{f' of {world.grid}' * is_woven}"
        raise HopfloomError(f"{subject} has no {suffix}; use {', '.join(formats)}")
    if not is_woven:
        if ticks is not None or parts is not None:
            raise HopfloomError("curves that are not woven have no ticks and no parts; to choose a frame, give frame=")
        return target, [], []
    offered, asked = parts_of(world), spaced(world.end_tick) if ticks is None else ticks
    if suffix == SERIES:
        chosen = sorted(set(tick_list(asked, MOST_FRAMES, "range(0, 301, 10)")))
        names = list(offered) if parts is None else _parts(parts, offered)
        if os.path.lexists(folder := vtk.frames_folder(target)) and not folder.is_dir():
            raise HopfloomError(f"cannot write {target}: {folder}, where its frames go, is not a folder")
        if (guard := active_guard.get()) and (earlier := vtk.series_files(folder)):
            guard.refuse_existing(earlier[0])
    elif suffix == PAGE:
        if parts is not None:
            raise HopfloomError(f"a page has no parts to choose from; they are for {target.with_suffix(SERIES)}")
        chosen, names = tick_list(asked, MOST_PAGE_FRAMES, "range(0, 301, 3)"), []
    elif ticks is not None or parts is not None:
        raise HopfloomError(f"a {suffix} file holds one tick; for a time series, write {target.with_suffix(SERIES)}")
    else:
        chosen, names = [], [part for part in offered if offered[part] == suffix]
    if suffix == ".vtu" or any(offered[name] != ".vtp" for name in names):
        _require_room(world)
    return target, chosen, names


def spaced(last: int) -> list[int]:
    return [*range(0, last, max(1, last // USUAL_FRAMES)), last]


def _parts(parts: Any, offered: Iterable[str]) -> list[str]:
    given = [parts] if isinstance(parts, str) or not isinstance(parts, Iterable) else list(parts) or [parts]
    return list(dict.fromkeys(Choice(*offered).check("part", part) for part in given))


def _require_room(world: World[Any]) -> None:
    a_node = sum(values.nbytes for values in world.exported(np.zeros(1, np.int32)).values())
    require_memory(COPIES * a_node * world.grid.count, f"exporting every node of {world.grid}")
