"""The brushes of a field: those built in, and the user's palette of samples, which outlasts the viewer."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hopfloom.base.errors import HopfloomError, unknown
from hopfloom.worlds.field.painting.brushes import BRUSHES
from hopfloom.worlds.field.painting.palette import Palette
from hopfloom.worlds.field.painting.patches import Patch

DOSES = ("density_dose", "heat_dose", "spin_dose")
MOST_REMOVED = 20  # samples that can still be restored


class BrushLibrary:
    default = "fluid"

    def __init__(self, folder: Path) -> None:
        self._path = folder / "palette.json"
        self._removed_path = folder / "removed-samples.json"
        self.palette = Palette()
        self._removed = Palette()  # the latest last
        self.chosen = self.default
        self.sampled: Patch | None = None

    def load(self) -> None:
        if self._path.exists():
            self.palette = Palette.load(self._path)
        if self._removed_path.exists():
            self._removed = Palette.load(self._removed_path)

    def listed(self, lattice: str) -> list[dict[str, Any]]:
        own = [
            {"name": name, "help": f"A sample of radius {patch.radius:g}.", "own": True}
            for name, patch in self.palette.items()
            if patch.lattice == lattice
        ]
        return [{"name": name, "help": brush.help} for name, brush in BRUSHES.items()] + own

    def options_for(self, name: str) -> dict[str, Any]:
        """The options of a `Stamp` with that brush."""
        if name in BRUSHES:
            return {"brush": name, **dict(zip(DOSES, BRUSHES[name].doses, strict=True))}
        if name not in self.palette:
            raise unknown("brush", name, [*BRUSHES, *self.palette])
        return {"brush": self.palette[name], **dict.fromkeys(DOSES, 1)}

    def keep_sample(self) -> str:
        if self.sampled is None:
            raise HopfloomError("nothing has been sampled; click on the field with the Sample tool")
        return next(iter(self._add({"sample": self.sampled})))

    def take_in(self, path: Path) -> dict[str, Patch]:
        """Add the samples of a palette file, and return them by their new names."""
        if not (palette := Palette.load(path)):
            raise HopfloomError(f"{path} holds no brushes")
        return self._add(palette)

    def report(self, added: Mapping[str, Patch], lattice: str) -> str:
        """A sample fits only the lattice that it was taken from, so say where to find those that this world hides."""
        names: dict[str, list[str]] = {}
        for name, patch in added.items():
            names.setdefault(patch.lattice, []).append(name)
        return "; ".join(
            f"added to the palette: {', '.join(names[each])}"
            if each == lattice
            else f"kept for worlds on {each}, and not shown here on {lattice}: {', '.join(names[each])}"
            for each in sorted(names, key=lambda each: each != lattice)
        )

    def forget(self, name: str) -> None:
        """Take a sample out of the palette. `restore` brings it back, also in a later viewer."""
        self.load()
        if name in self.palette:
            self._removed[_free_name(name, self._removed)] = self.palette.pop(name)
            self._removed = Palette(list(self._removed.items())[-MOST_REMOVED:])
            self._removed.save(self._removed_path)  # first, so that a failure loses nothing
            self.palette.save(self._path)

    def last_removed(self, lattice: str) -> str | None:
        return next((name for name, patch in reversed([*self._removed.items()]) if patch.lattice == lattice), None)

    def restore(self, lattice: str) -> str:
        """Put back the sample of that lattice that was removed last, and return its name."""
        self.load()
        if (name := self.last_removed(lattice)) is None:
            raise HopfloomError("no sample has been removed")
        (restored,) = self._add({name: self._removed[name]})
        self._removed.pop(name, None)
        self._removed.save(self._removed_path)
        return restored

    def _add(self, patches: Mapping[str, Patch]) -> dict[str, Patch]:
        self.load()  # another viewer may have added to it
        added = {}
        for wanted, patch in patches.items():
            name = _free_name(wanted, self.palette)
            added[name] = self.palette[name] = patch
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self.palette.save(self._path)
        return added


def _free_name(wanted: str, palette: Palette) -> str:
    """`wanted`, with a number added if that name is taken."""
    numbered = itertools.chain([wanted], (f"{wanted} {number}" for number in itertools.count(2)))
    return next(name for name in numbered if name not in palette and name not in BRUSHES)
