"""Export: one tick as a VTK file or as curves, and many as a time series for ParaView."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hopfloom.base.errors import HopfloomError
from hopfloom.base.machine import require_memory
from hopfloom.base.output_guard import active_guard, guarding_outputs
from hopfloom.base.parameters import Choice
from hopfloom.base.paths import destination, replacing
from hopfloom.core.world import World, a_world, tick_list
from hopfloom.files import curve_files, datasets, vtk
from hopfloom.files.formats import CURVES, SERIES, SUFFIXES, formats_for, parts_of

COPIES = 6  # of each exported value, at the peak of writing a volume
USUAL_FRAMES, MOST_FRAMES = 50, 100_000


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
    world: World[Any],
    path: str | os.PathLike[str],
    ticks: Iterable[int] | None = None,
    parts: str | Iterable[str] | None = None,
) -> None:
    """Write the world for other programs. The world stays as it is.

    Args:
        world: Any world.
        path: Its suffix chooses the format: .vti, .vtp, .vts or .vtu for this tick, .txt, .vect or .obj for its curves,
            or .pvd for a time series.
        ticks: The frames of a series; by default about 50 along the timeline.
        parts: Some of "volume", "flat", "torus", "strands" and "things"; by default all that the world has.

    Example:
        hl.export(hl.open("smash"), "smash.pvd", range(0, 301, 10))
    """
    target, chosen, names = plan(world, path, ticks, parts)
    suffix = target.suffix.lower()
    if suffix == SERIES:
        with guarding_outputs(overwrite=True) as guard:  # two series at once would mix their frames
            guard.claim(target)
            vtk.write_series(world, target, chosen, names)
        return
    with world.lock, replacing(target) as draft:
        if suffix in CURVES:
            draft.write_text(curve_files.text_of(world, suffix), encoding="utf-8")
        else:
            vtk.write(datasets.PARTS[names[0]](world) if names else datasets.nodes(world), draft)


def plan(world: World[Any], path: str | os.PathLike[str], ticks: Any, parts: Any) -> tuple[Path, list[int], list[str]]:
    """Check the arguments of `export` before any work is done. Returns the file, the ticks and the parts."""
    target, offered = destination(path, *SUFFIXES), parts_of(world)
    if (suffix := target.suffix.lower()) not in (formats := formats_for(world)):
        raise HopfloomError(f"a {world.kind} of {world.grid} has no {suffix}; use {', '.join(formats)}")
    if suffix == SERIES:
        asked = spaced(world.end_tick) if ticks is None else ticks
        chosen = sorted(set(tick_list(asked, MOST_FRAMES, "range(0, 301, 10)")))
        names = list(offered) if parts is None else _parts(parts, offered)
        if os.path.lexists(folder := vtk.frames_folder(target)) and not folder.is_dir():
            raise HopfloomError(f"cannot write {target}: {folder}, where its frames go, is not a folder")
        if (guard := active_guard.get()) and (earlier := vtk.series_files(folder)):
            guard.refuse_existing(earlier[0])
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
    a_node = sum(values.nbytes for values in world.exported(world.grid.nodes(world.grid.ports[:1] * 0)).values())
    require_memory(COPIES * a_node * world.grid.count, f"exporting every node of {world.grid}")
