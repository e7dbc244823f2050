"""The field's state and ledger, as `History` drives them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import BURST, VACUUM_HEAT
from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.core.engine import LawFailed
from hopfloom.laws.declarations import Law, read_law
from hopfloom.laws.engine import SUMS, LawEngine
from hopfloom.laws.graph import REAL
from hopfloom.laws.passes import program_of
from hopfloom.laws.runner import box_of
from hopfloom.laws.settings import LawSettings
from hopfloom.worlds.field.settings import FieldSettings
from hopfloom.worlds.field.steppers import (
    CENSUS,
    COLD,
    REGISTERS,
    TALLIES,
    WRONG_SPINS,
    FieldRunner,
    TunedKernel,
    census,
)

READINGS = ("injected", *TALLIES, *CENSUS)
_TOTALS = 4  # the first four are running totals
_INJECTED, _THERMALIZED, _PRESENT = map(READINGS.index, ("injected", "thermalized", "present"))
_OWN_FIGURES = {*READINGS, "mean_heat", "strands", "knots", "total_linking", "links"}  # in its series, or in a sweep
_OWN_ARRAYS = {"thermalized", "direction"}  # in its edits, or in an export


def has_field_registers(law: Law) -> bool:
    return all(law.registers.get(name) == (register.dtype, register.vacuum) for name, register in REGISTERS.items())


class FieldEngine(LawEngine):
    reading_type = np.dtype([*((name, np.int64) for name in READINGS), *SUMS])
    census, own_sums = staticmethod(census), READINGS
    settings: FieldSettings
    stepper: TunedKernel | FieldRunner

    def stepper_for(self, settings: LawSettings) -> TunedKernel | FieldRunner:
        if settings.law is None:
            return TunedKernel(self.grid, self.threads)
        self.check_law(law := read_law(settings.law))
        return FieldRunner(law, self.grid, self.seed, self.threads, census)

    def check_law(self, law: Law) -> None:
        if not has_field_registers(law):
            listed = ", ".join(f"{name}: {r.dtype.__name__} = {r.vacuum}" for name, r in REGISTERS.items())
            raise HopfloomError(f'a field\'s law needs the registers {listed}; run any other as the kind "automaton"')
        if law.vortices:
            raise HopfloomError("a field's strands are its closed paths, so its law cannot declare vortices")
        program = program_of(law, box_of(self.grid))
        sums = {*program.readings.totals, *(program.tallies.keys() - READINGS[:_TOTALS])}
        for name in sorted(sums & _OWN_FIGURES | {*law.registers, *program.derived} & _OWN_ARRAYS):
            raise HopfloomError(f"a field uses the name {name!r} itself; choose another")
        for name in (name for name in READINGS if program.tallies.get(name) is REAL):
            raise HopfloomError(f"a field's ledger is exact, so the tally {name!r} must count whole numbers")

    def rows_of(self, sums: NDArray[Any], tick: int | None) -> NDArray[np.void]:
        rows = super().rows_of(sums, tick)
        counts = _counts(rows)
        if self.settings.law is None:
            counts[:, 1:] = sums
        else:
            counts[:] = self._own_sums(sums, tick)
        counts[0, :_TOTALS] += _counts(self._reading)[0, :_TOTALS]
        if len(rows) > 1:
            np.cumsum(counts[:, :_TOTALS], axis=0, out=counts[:, :_TOTALS])
        return rows

    def counts(self) -> dict[str, int]:
        return dict(zip(READINGS, _counts(self._reading)[0].tolist(), strict=True))

    def check(self, register: str, values: NDArray[Any]) -> None:
        super().check(register, values)
        if register == "spin" and (wrong := values[(values > len(self.grid.ports)) & (values != BURST)]).size:
            raise refusal("spin", self._spins, wrong[0].item())

    def write_arrays(self, arrays: dict[str, NDArray[Any]]) -> None:
        spilt, before = sum(arrays.pop("thermalized", ())), _counts(self._reading)[0, _PRESENT]
        super().write_arrays(arrays)
        counts = _counts(self._reading)[0]
        counts[_INJECTED] += counts[_PRESENT] - before + spilt
        counts[_THERMALIZED] += spilt

    def clock(self, tick: int) -> int:
        return tick % 256 if self.settings.unchanged_law else super().clock(tick)

    @property
    def _spins(self) -> str:
        return f"0 (inert), a port of {self.grid.lattice} from 1 to {len(self.grid.ports)}, or {BURST} (bursting)"

    def _own_sums(self, sums: NDArray[Any], tick: int | None) -> NDArray[Any]:
        """From a law's sums, the `READINGS`. A tally that the law does not keep is 0."""
        columns = dict(zip(self.stepper.sums, sums.T, strict=True))
        if tick is not None and (wrong := np.flatnonzero(columns[WRONG_SPINS])).size:
            raise LawFailed(tick + int(wrong[0]) + 1, f"a spin must be {self._spins}")
        all_cold, all_zero = columns[COLD] == self.grid.count, columns["excess_heat"] == -VACUUM_HEAT * self.grid.count
        columns["peak_heat"] = columns["peak_heat"] + VACUUM_HEAT - all_cold - all_zero
        return np.column_stack([columns.get(name, np.zeros(len(sums))) for name in READINGS])


def _counts(rows: NDArray[np.void]) -> NDArray[np.int64]:
    """The `READINGS` of some rows, as a view."""
    return rows.view(np.int64).reshape(len(rows), -1)[:, : len(READINGS)]
