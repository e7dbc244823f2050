"""HOOMD-blue's GSD files, through the gsd library."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.knots.readers.chains import Frame
from hopfloom.knots.readers.particles import Walk, bonded_chains, require_few_particles, unbonded_frame, walk_bonds
from hopfloom.knots.readers.periodic import make_box


def read_gsd(path: Path) -> Iterator[Frame]:
    import gsd.fl

    try:
        with gsd.fl.open(str(path), "r") as file:
            if file.schema != "hoomd":
                raise HopfloomError(f"its schema is {file.schema!r}, and only that of HOOMD-blue is read")
            yield from _frames(file)
    except HopfloomError:
        raise
    except (RuntimeError, ValueError, LookupError, MemoryError, OverflowError, OSError) as error:
        raise HopfloomError(f"cannot read it as GSD, so it is damaged: {error}") from error


def _chunk(file: Any, number: int, name: str) -> Any:
    """A frame leaves out whatever is as in the first."""
    return next((file.read_chunk(k, name) for k in (number, 0) if file.chunk_exists(k, name)), None)


def _frames(file: Any) -> Iterator[Frame]:
    walks: list[Walk] = []
    walked = None
    for number in range(file.nframes):
        names = "particles/position", "particles/image", "configuration/box", "bonds/group", "bonds/N"
        points, images, sides, bonds, bond_count = (_chunk(file, number, name) for name in names)
        if points is None or points.shape[1:] != (3,):
            raise HopfloomError("it holds no positions of particles")
        require_few_particles(len(points))
        points, ids, box, wrapped = points.astype(float), np.arange(len(points)), None, True
        if sides is not None:
            x, y, z, xy, xz, yz = sides.astype(float).ravel()
            box = make_box([[x, 0, 0], [xy * y, y, 0], [xz * z, yz * z, z]])
            if images is not None and images.shape == points.shape and images.any():
                points, wrapped = points + images @ box.vectors, False
        if bonds is None or not np.any(bond_count):
            yield unbonded_frame(points, ids, None, box)._replace(wrapped=wrapped, gaps=False)
            continue
        if walked is None or not np.array_equal(bonds, walked):
            walks, walked = walk_bonds(bonds.astype(np.int64).reshape(-1, 2)), bonds
        yield Frame(bonded_chains(points, ids, walks), box, wrapped)
