"""One tick of a world as PyVista data sets. None of this needs OpenGL."""

from typing import Any

import numpy as np
import pyvista
from numpy.typing import NDArray

from hopfloom.core.grid import Grid
from hopfloom.core.world import World
from hopfloom.knots.strands import topology
from hopfloom.render.textures import texture
from hopfloom.render.torus import TORUS_MAJOR, torus_surface
from hopfloom.render.view import view_of

Arrays = dict[str, NDArray[Any]]


def nodes(world: World[Any]) -> Any:
    every = np.arange(world.grid.count, dtype=np.int32)
    cells = pyvista.UnstructuredGrid({pyvista.CellType.VERTEX: every[:, None]}, _in_space(world.grid.points(every)))
    return _described(cells, world, world.exported(None))


def image(world: World[Any]) -> Any:
    grid = world.grid
    box = pyvista.ImageData(dimensions=(*grid.size, 1)[:3], spacing=(*grid.scale, 1)[:3])
    return _described(box, world, _whole_box(world))


def torus(world: World[Any]) -> Any:
    """The world on a torus, with a face for each point of `image`. The torus's centre line is as long as the box."""
    grid = world.grid
    u, v = np.meshgrid(*((np.arange(side + 1) - 0.5) % side / side for side in grid.size))
    surface = pyvista.StructuredGrid()
    surface.points = _in_space(
        np.stack(torus_surface(u, v)[0], -1).reshape(-1, 3) * grid.extent[0] / (2 * np.pi * TORUS_MAJOR)
    )
    surface.dimensions = (*u.shape[::-1], 1)
    return _described(surface, world, _whole_box(world), surface.cell_data, "color")


def strands(world: World[Any]) -> Any:
    found = topology(world)
    points = _in_space(world.grid.points(found.nodes))
    lines, owners, start = [], [], 0
    for number, strand in enumerate(found.strands):
        loop = start + np.arange(len(strand.nodes) + 1) % len(strand.nodes)
        # Where a strand crosses the edge of a periodic box, its line is broken rather than drawn across the box.
        jumps = np.flatnonzero(np.linalg.norm(np.diff(points[loop], axis=0), axis=1) > 1.5) + 1
        pieces = [np.append(len(piece), piece) for piece in np.split(loop, jumps) if len(piece) > 1]
        lines += pieces
        owners += [number] * len(pieces)
        start += len(strand.nodes)
    data = pyvista.PolyData(points, lines=np.concatenate(lines)) if lines else pyvista.PolyData(points)
    if lines:
        data.cell_data["strand"] = np.array(owners, np.int32)
        data.cell_data["knot"] = np.array([strand.label for strand in found.strands])[owners]
    return _described(data, world, {**world.exported(found.nodes), "strand": found.owners})


def things(world: World[Any]) -> Any:
    """All the world's things as one set of points. A thing gets 0 in a field that only other things have."""
    kinds = world.things()
    fields = {name: records.dtype[name] for records in kinds.values() for name in records.dtype.names or ()}
    arrays = {
        name: np.concatenate(
            [r[name] if name in (r.dtype.names or ()) else np.zeros(len(r), t) for r in kinds.values()]
        )
        for name, t in fields.items()
    }
    arrays["thing"] = np.arange(len(kinds), dtype=np.uint8).repeat(list(map(len, kinds.values())))
    if "vx" in arrays:
        arrays["velocity"] = np.column_stack([arrays.pop("vx"), arrays.pop("vy")])
    data = pyvista.PolyData(_in_space(np.column_stack([arrays.pop("x"), arrays.pop("y")])))
    data.field_data["things"] = list(kinds)
    return _described(data, world, arrays, shown="thing")


def _whole_box(world: World[Any]) -> Arrays:
    """The exported arrays with a value for every place of the box, also those between the sites."""
    grid, arrays = world.grid, world.exported(None)
    if grid.dimensions == 2:
        arrays["color"] = texture(world, view_of(world).color).reshape(-1, 3)
    is_site = grid.spread(np.ones(grid.count, np.uint8))
    boxes = {name: grid.spread(values) for name, values in arrays.items()}
    if grid.stride > 1:  # with zeros between the sites, a contour would fall into thousands of pieces
        share = 1 / np.maximum(_sum_of_neighbours(is_site, grid), 1)
        for name, box in boxes.items():
            if name not in world.discrete_arrays and arrays[name].any():
                mean = _sum_of_neighbours(box, grid)  # 0 at a site, whose neighbours are all gaps
                mean *= share[..., None] if box.ndim > grid.dimensions else share
                box += (mean if box.dtype.kind == "f" else np.rint(mean, out=mean)).astype(box.dtype)
    return {name: box.reshape(-1, *box.shape[grid.dimensions :]) for name, box in (boxes | {"site": is_site}).items()}


def _sum_of_neighbours(box: NDArray[Any], grid: Grid) -> NDArray[np.float32]:
    total = np.zeros(box.shape, np.float32)
    for axis in range(grid.dimensions):
        into, values = np.moveaxis(total, axis, 0), np.moveaxis(box, axis, 0)
        into[1:] += values[:-1]
        into[:-1] += values[1:]
        if grid.boundary == "periodic":
            into[[0, -1]] += values[[-1, 0]]
    return total


def _in_space(vectors: NDArray[Any]) -> NDArray[np.float32]:
    return np.pad(vectors.astype(np.float32), [(0, 0), (0, 3 - vectors.shape[1])])


def _described(data: Any, world: World[Any], arrays: Arrays, holder: Any = None, shown: str = "") -> Any:
    """The arrays go on the points, or in `holder`. The one `shown`, or else the first, is what ParaView colours by."""
    holder, shown = data.point_data if holder is None else holder, shown or world.main_array
    if data.n_points:
        for name, values in arrays.items():
            holder.set_array(_in_space(values) if values.shape[1:] == (2,) else values, name)
        holder.active_scalars_name = shown if shown in arrays else next(iter(arrays))
        if vectors := [name for name, values in arrays.items() if values.ndim == 2 and values.dtype.kind == "f"]:
            holder.active_vectors_name = vectors[0]
    data.field_data.update({name: np.array([n]) for name, n in {"tick": world.tick, **world.books()}.items()})
    return data


PARTS = {"volume": image, "flat": image, "torus": torus, "strands": strands, "things": things}
