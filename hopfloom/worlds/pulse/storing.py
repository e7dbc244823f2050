"""Converts a pulse's records to the plain arrays of edits and files, and checks those that come back."""

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import MAX_DISTANCE
from hopfloom.core.engine import State
from hopfloom.core.world import MAX_TICK
from hopfloom.worlds.pulse.cells import Cells
from hopfloom.worlds.pulse.epochs import EPOCHS, Clock
from hopfloom.worlds.pulse.matter import BODY, MAX_MASS, Matter
from hopfloom.worlds.pulse.source_rings import SIGHTING, SOURCE, Records

CLOCK = np.dtype([("tick", "i8"), ("epoch", "i8"), ("began", "i8"), ("offset", "f8"), ("next_id", "i8")])
TABLES = {"clock": CLOCK, "bodies": BODY, "wells": BODY, "sites": SOURCE, "seen": SIGHTING}
MAX_TOTAL_MASS = 2**53


def columns(table: str, records: Records) -> State:
    """An array for each field, named as in `bodies.x`."""
    fields = ((name, records[name]) for name in records.dtype.names or ())
    return {f"{table}.{name}": values.astype("u1" if values.dtype == bool else values.dtype) for name, values in fields}


def records_of(table: str, dtype: np.dtype[np.void], arrays: State) -> Records:
    first = arrays.get(f"{table}.{next(iter(dtype.names or ()))}", np.empty(0))
    records = np.zeros(first.size, dtype)
    for key, blank in columns(table, records).items():
        values = arrays.get(key)
        require(values is not None and (values.size, values.dtype) == (blank.size, blank.dtype), key)
        require(np.isfinite(arrays[key]), key)
        records[key.partition(".")[2]] = arrays[key].reshape(blank.shape)
    return records


def require(condition: bool | np.bool_ | np.typing.NDArray[np.bool_], what: str) -> None:
    if not np.all(condition):
        raise HopfloomError(f"the pulse's data is damaged: {what} is missing or out of range")


def new_bodies(arrays: State) -> Records:
    """The bodies that an edit adds."""
    bodies = records_of("new", BODY, arrays)
    require((bodies["mass"] > 0) & (bodies["mass"] <= MAX_MASS), "new.mass")
    require(np.hypot(bodies["vx"], bodies["vy"]) <= 2 * MAX_DISTANCE, "the speed of new bodies")
    return bodies


def to_state(clock: Clock, cells: Cells, matter: Matter, seen: Records) -> State:
    tables = (np.array([(*clock, matter.next_id)], CLOCK), matter.bodies, matter.wells, matter.sites, seen)
    state = {name: register.copy() for name, register in cells._asdict().items()}
    for table, records in zip(TABLES, tables, strict=True):
        state |= columns(table, records)
    return state


def from_state(state: State, side: int, ledger: Records) -> tuple[Clock, Cells, Matter, Records]:
    for name, blank in Cells.empty(side)._asdict().items():
        require(name in state and (state[name].shape, state[name].dtype) == (blank.shape, blank.dtype), name)
    clocks, bodies, wells, sites, seen = (records_of(table, dtype, state) for table, dtype in TABLES.items())

    require(all(np.isfinite(ledger[name]).all() for name in ledger.dtype.names or ()), "the ledger")
    require(len(clocks) == 1, "the clock")
    tick, epoch, began, offset, next_id = clocks.item()
    require(0 <= began <= tick <= MAX_TICK and 0 <= epoch < len(EPOCHS) and 0 <= next_id < 2**62, "the clock")
    for name, things in (("bodies", bodies), ("wells", wells), ("sites", sites)):
        for axis in "xy":
            require((things[axis] >= 0) & (things[axis] < side), f"{name}.{axis}")
        require((things["born"] >= 0) & (things["born"] <= tick), f"{name}.born")
    for name, group in (("bodies", bodies), ("wells", wells)):
        require(np.hypot(group["vx"], group["vy"]) < side, f"the speed of {name}")
        require((group["mass"] > 0) & (group["mass"].sum(dtype=float) < MAX_TOTAL_MASS), f"{name}.mass")
        require((group["id"] >= 0) & (group["id"] < next_id), f"{name}.id")
    require(np.diff(bodies["id"]) > 0, "bodies.id")
    require(np.diff(seen["cell"], prepend=-1, append=side**2) > 0, "seen.cell")

    cells = Cells(*(state[name].copy() for name in Cells._fields))
    return Clock(tick, epoch, began, offset), cells, Matter(bodies, wells, sites, ledger, next_id), seen
