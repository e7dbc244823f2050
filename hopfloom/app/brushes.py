"""The brushes of a field: those built in, and the user's palette of samples, which outlasts the viewer."""

import itertools
from pathlib import Path
from typing import Any

from hopfloom.actions.brushes import BRUSHES
from hopfloom.actions.palette import Palette
from hopfloom.actions.patches import Patch
from hopfloom.app.autosave import state_folder
from hopfloom.errors import HopfloomError, unknown

DOSES = ("density_dose", "heat_dose", "spin_dose")


class Brushes:
    def __init__(self) -> None:
        self._path = state_folder() / "palette.json"
        self.palette = Palette()
        self.chosen = "fluid"
        self.sampled: Patch | None = None

    def load(self) -> None:
        if self._path.exists():
            self.palette = Palette.load(self._path)

    def listed(self, lattice: str) -> list[dict[str, Any]]:
        own = [
            {"name": name, "help": f"A sample of radius {patch.radius:g}.", "own": True}
            for name, patch in self.palette.items()
            if patch.lattice == lattice
        ]
        return [{"name": name, "help": brush.help} for name, brush in BRUSHES.items()] + own

    def options_for(self, name: str) -> dict[str, Any]:
        """Those of a Stamp with that brush."""
        if name in BRUSHES:
            return {"brush": name, **dict(zip(DOSES, BRUSHES[name].doses, strict=True))}
        if name not in self.palette:
            raise unknown("brush", name, [*BRUSHES, *self.palette])
        return {"brush": self.palette[name], **dict.fromkeys(DOSES, 1)}

    def keep_sample(self) -> str:
        if self.sampled is None:
            raise HopfloomError("nothing has been sampled; click on the field with the Sample tool")
        return self._add({"sample": self.sampled})[0]

    def take_in(self, path: Path) -> list[str]:
        return self._add(Palette.load(path))

    def forget(self, name: str) -> None:
        self.load()
        self.palette.pop(name, None)
        self._store()

    def _add(self, patches: Any) -> list[str]:
        """A name that is taken gets a number."""
        self.load()  # another viewer may have added to it
        names = []
        for wanted, patch in patches.items():
            numbered = itertools.chain([wanted], (f"{wanted} {number}" for number in itertools.count(2)))
            names.append(next(name for name in numbered if name not in self.palette and name not in BRUSHES))
            self.palette[names[-1]] = patch
        self._store()
        return names

    def _store(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self.palette.save(self._path)
