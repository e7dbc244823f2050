"""All that an edit of a pulse can do, beside changing settings, and how it is stored as named arrays."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom.core.edits import Edit
from hopfloom.core.grid import Nodes
from hopfloom.worlds.pulse import storing
from hopfloom.worlds.pulse.cells import Cells
from hopfloom.worlds.pulse.source_rings import SOURCE, Records


class PulseEdit(NamedTuple):
    """Saved runs hold the names of its arrays, so those must never change."""

    registers: Mapping[str, NDArray[Any]] = {}  # new values of the cells' registers
    nodes: Nodes | None = None  # those cells; by default all
    empties: bool = False  # whether the bodies and the sites in those cells are removed
    tint: NDArray[np.uint8] | None = None  # a new colour for the bodies in the cells `tinted`
    tinted: Nodes | None = None
    new_sites: Records | None = None
    new_bodies: Records | None = None
    caps: NDArray[np.int64] | None = None  # how many speeds of the new bodies were held to that of light, as in `Caps`

    def stored(self) -> Edit:
        arrays = {"nodes": self.nodes, **self.registers, "tinted": self.tinted, "tint": self.tint, "caps": self.caps}
        arrays["empties"] = np.ones(1, np.uint8) if self.empties else None
        for table, records in (("new_sites", self.new_sites), ("new", self.new_bodies)):
            arrays |= {} if records is None else storing.columns(table, records)
        return Edit.of({name: array for name, array in arrays.items() if array is not None})

    @classmethod
    def of(cls, edit: Edit) -> Self:
        arrays = edit.arrays
        return cls(
            {name: arrays[name] for name in Cells._fields if name in arrays},
            **{name: arrays.get(name) for name in ("nodes", "tint", "tinted", "caps")},
            empties="empties" in arrays,
            new_sites=storing.records_of("new_sites", SOURCE, arrays) if "new_sites.x" in arrays else None,
            new_bodies=storing.new_bodies(arrays) if "new.id" in arrays else None,
        )
