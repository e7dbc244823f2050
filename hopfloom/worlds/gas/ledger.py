"""The gas's ledger, and the reading that records it for every tick."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

Amount = TypeVar("Amount", int, tuple[int, ...])


@dataclass(frozen=True)
class Account(Generic[Amount]):
    """`injected = present + escaped + exchanged`, exactly."""

    injected: Amount
    present: Amount
    escaped: Amount
    exchanged: Amount


@dataclass(frozen=True)
class GasLedger:
    mass: Account[int]
    energy: Account[int]
    momentum: Account[tuple[int, ...]]


ENTRIES = ("injected", "escaped", "exchanged", "present")  # the first three are running totals
AMOUNTS = ("mass.{}", "energy.{}", "momentum.{}.x", "momentum.{}.y", "momentum.{}.z")
TOTALS = ("moving", "rest", "parked", "delayed", "core", "excitation", "photons", "light")
# What is injected, and then the native reading.
READINGS = (*(amount.format(entry) for entry in ENTRIES for amount in AMOUNTS), *TOTALS)
INJECTED, RUNNING, PRESENT = np.s_[:5], np.s_[:15], np.s_[15:20]


def ledger_of(reading: bytes) -> GasLedger:
    rows = np.frombuffer(reading, np.int64)[: PRESENT.stop].reshape(len(ENTRIES), -1).tolist()
    entries = dict(zip(ENTRIES, rows, strict=True))
    return GasLedger(
        mass=Account(**{entry: row[0] for entry, row in entries.items()}),
        energy=Account(**{entry: row[1] for entry, row in entries.items()}),
        momentum=Account(**{entry: tuple(row[2:]) for entry, row in entries.items()}),
    )
