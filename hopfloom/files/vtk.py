"""One tick of a world as VTK data, for PyVista and ParaView. None of this needs OpenGL."""

import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyvista
from numpy.typing import NDArray
from vtkmodules.vtkIOXML import vtkXMLImageDataWriter, vtkXMLPolyDataWriter, vtkXMLUnstructuredGridWriter

from hopfloom.knots.strands import topology
from hopfloom.paths import destination, replacing
from hopfloom.worlds.grid import Grid, Nodes
from hopfloom.worlds.machine import require_memory
from hopfloom.worlds.world import World, a_world

BYTES_PER_NODE = 130  # at the peak of writing a volume


def to_pyvista(world: World[Any]) -> Any:
    """An `UnstructuredGrid` with a point for each node, in the order of a flattened register.

    The registers are its arrays, with `direction`, the unit vector of the spin. The tick and ledger are field data.
    """
    _require_room(world)
    nodes = np.arange(world.grid.count, dtype=np.int32)
    cells = pyvista.UnstructuredGrid({pyvista.CellType.VERTEX: nodes[:, None]}, _in_space(world.grid.points(nodes)))
    with world.lock:
        return _described(cells, world, _arrays(world, None))


def export(world: World[Any], path: str | os.PathLike[str]) -> None:
    """Write this tick for ParaView: every node (.vtu), a volume (.vti) or the closed strands (.vtp)."""
    target = export_target(world, path)
    build, make_writer = FORMATS[target.suffix.lower()]
    writer = make_writer()
    with world.lock:
        writer.SetInputData(build(world))
    writer.SetCompressionLevel(1)
    writer.WriteToOutputStringOn()  # VTK only logs a failure to write a file, and Python raises it
    writer.Write()
    with replacing(target) as draft:
        draft.write_text(writer.GetOutputString(), encoding="utf-8")


def export_target(world: World[Any], path: str | os.PathLike[str]) -> Path:
    """`path`, if this world can be exported to it."""
    target = destination(path, *FORMATS)
    a_world(world)
    if target.suffix.lower() != ".vtp":
        _require_room(world)
    return target


def _require_room(world: World[Any]) -> None:
    require_memory(BYTES_PER_NODE * a_world(world).grid.count, f"exporting every node of {world.grid}")


def _volume(world: World[Any]) -> Any:
    grid = world.grid
    place = np.ravel_multi_index(tuple(grid.sites(np.arange(grid.count)).T[::-1]), grid.size[::-1])

    def spread(values: NDArray[Any]) -> NDArray[Any]:
        box = np.zeros((np.prod(grid.size), *values.shape[1:]), values.dtype)
        box[place] = values
        return box

    is_site = spread(np.ones(grid.count, np.uint8))
    arrays = {name: spread(values) for name, values in _arrays(world, None).items()}
    # With zeros between the sites, a contour would fall into thousands of pieces.
    gaps, neighbours = is_site == 0, _sum_of_neighbours(is_site, grid)
    for name in world.registers.keys() - {"spin"} if grid.stride > 1 else ():
        total = _sum_of_neighbours(arrays[name], grid)
        arrays[name][gaps] = np.rint(total[gaps] / neighbours[gaps])
    image = pyvista.ImageData(dimensions=(*grid.size, 1)[:3], spacing=(*grid.scale, 1)[:3])
    return _described(image, world, {**arrays, "site": is_site})


def _sum_of_neighbours(values: NDArray[Any], grid: Grid) -> NDArray[np.float32]:
    box = values.reshape(grid.size[::-1]).astype(np.float32)
    padded = np.pad(box, 1, "wrap") if grid.boundary == "periodic" else np.pad(box, 1)
    total = np.zeros_like(box)
    for axis in range(box.ndim):
        for side in (np.s_[:-2], np.s_[2:]):
            total += padded[tuple(side if k == axis else np.s_[1:-1] for k in range(box.ndim))]
    return total.ravel()


def _strands(world: World[Any]) -> Any:
    found = topology(world)
    points = _in_space(world.grid.points(found.nodes))
    lines, start = [], 0
    for strand in found.strands:
        loop = start + np.arange(len(strand.nodes) + 1) % len(strand.nodes)
        # Where a strand crosses the edge of a periodic box, its line is broken rather than drawn across the box.
        jumps = np.flatnonzero(np.linalg.norm(np.diff(points[loop], axis=0), axis=1) > 1.5) + 1
        lines += [[len(piece), *piece] for piece in np.split(loop, jumps) if len(piece) > 1]
        start += len(strand.nodes)
    data = pyvista.PolyData(points, lines=np.concatenate(lines)) if lines else pyvista.PolyData(points)
    return _described(data, world, {**_arrays(world, found.nodes), "strand": found.owners})


def _in_space(vectors: NDArray[np.float64]) -> NDArray[np.float32]:
    return np.pad(vectors.astype(np.float32), [(0, 0), (0, 3 - vectors.shape[1])])


def _arrays(world: World[Any], nodes: Nodes | None) -> dict[str, NDArray[Any]]:
    arrays = world.exported(nodes)
    return {**arrays, "direction": _in_space(arrays["direction"])}


def _described(data: Any, world: World[Any], arrays: dict[str, NDArray[Any]]) -> Any:
    if data.n_points:
        data.point_data.update(arrays)
        data.set_active_scalars("heat")
    data.field_data.update({name: np.array([n]) for name, n in {"tick": world.tick, **asdict(world.ledger)}.items()})
    return data


FORMATS: dict[str, tuple[Callable[[World[Any]], Any], Any]] = {
    ".vtu": (to_pyvista, vtkXMLUnstructuredGridWriter),
    ".vti": (_volume, vtkXMLImageDataWriter),
    ".vtp": (_strands, vtkXMLPolyDataWriter),
}
