"""`Stamp`, which paints in a field. The brushes themselves are in `painting`."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np

from hopfloom.base.errors import HopfloomError, blaming
from hopfloom.base.parameters import DIRECTION, POINT, Choice, Flag, Real
from hopfloom.core.actions.lines import Line, line_through
from hopfloom.core.edits import Action, Edit
from hopfloom.core.grid import Grid
from hopfloom.worlds.field.painting.brushes import BRUSHES, OVERWRITE, POUR, Brush, repeated
from hopfloom.worlds.field.painting.injection import Doses, inject
from hopfloom.worlds.field.painting.patches import RADIUS, Patch
from hopfloom.worlds.field.painting.stroke import Stroke
from hopfloom.worlds.field.world import Field

SUBJECT = "the stroke of a brush"


class BrushName(Choice):
    """The name of a brush, or a patch, which scenes and files hold as a table of its keys."""

    def check(self, name: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            with blaming(name):
                return Patch.from_keys(value)
        return value if isinstance(value, Patch) else super().check(name, value)

    def plain(self, value: Any) -> Any:
        return value.plain() if isinstance(value, Patch) else value


class Dose(Real):
    """A dose from 0 to 1, or None to turn its channel off. TOML has no None, so a scene says false."""

    def check(self, name: str, value: Any) -> Any:
        if value is None or value is False:
            return None
        return value if value is UNSAID else super().check(name, value)


DOSE = Dose(0, 1)
AIMED = ("fluid", "gas")
UNSAID: Any = "the brush's own"


@dataclass(frozen=True)
class Stamp(Action):
    """Paints with a brush or a sampled patch, at a point or along a stroke.

    If neither `heat_dose` nor `spin_dose` is given, fluid and gas add only density, the igniter adds density and heat,
    and the other brushes overwrite the field. If only one is given, the other is off.
    """

    worlds = ("field",)

    brush: Annotated[str | Patch, BrushName(*BRUSHES), "A brush by name, or a patch from hl.sample."]
    at: Annotated[tuple[float, ...], POINT, "Where it goes, or where the stroke starts."]
    _: KW_ONLY
    radius: Annotated[float, RADIUS, "The radius of a brush. A patch keeps its own."] = 4.0
    through: Annotated[tuple[tuple[float, ...], ...], Line(0), "The stroke's further points."] = ()
    joined: Annotated[bool, Flag(), "Whether this carries on the last stroke, which ended at `at`."] = False
    direction: Annotated[tuple[float, ...] | None, DIRECTION, "The direction of fluid, gas or a lane at one point."] = (
        None
    )
    density_dose: Annotated[float | None, DOSE, "The share of the brush's quanta to add."] = 1.0
    heat_dose: Annotated[float | None, DOSE, "The share of the brush's heat to add."] = UNSAID
    spin_dose: Annotated[float | None, DOSE, "0 takes the direction of the flow around, and 1 imposes the brush's."] = (
        UNSAID
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        heat, spin = self.heat_dose, self.spin_dose
        if heat is spin is UNSAID:
            own = BRUSHES[self.brush].doses if isinstance(self.brush, str) else OVERWRITE
            heat, spin = own.heat, None if own is POUR else own.spin
            spin = 1 if self.direction and self.brush in AIMED else spin
        for name, dose in (("heat_dose", heat), ("spin_dose", spin)):
            object.__setattr__(self, name, None if dose is UNSAID else DOSE.check(name, dose))
        if self.density_dose is self.heat_dose is self.spin_dose is None:
            raise HopfloomError("all three channels are off; give density_dose, heat_dose or spin_dose a value")

    def resolve(self, world: Field) -> Edit:
        grid, brush, wraps = world.grid, self._brush(world.grid), world.grid.boundary == "periodic"
        line = line_through(grid, [self.at, *self.through], short_way=wraps)
        name = np.array([self.brush if isinstance(self.brush, str) else "patch"])
        last = world.latest_edit(SUBJECT) if self.joined else None
        memo = last.memo if last else {}
        carries_on = np.array_equal(memo.get("end", ()), self.at) and memo["brush"] == name

        mark = brush.draw(Stroke(world, line, self.radius, self.direction, self.joined, memo if carries_on else {}))
        starts_outside = not wraps and (abs(line[0] - grid.center) > grid.center + 1).any()
        if starts_outside and not (len(mark.nodes) or self.joined):
            raise HopfloomError(f"the stamp is wholly outside the world ({grid}); check `at`")
        doses = Doses(self.density_dose, self.heat_dose, self.spin_dose)
        edit = inject(world, mark.nodes, mark.registers, doses, brush.removes)
        return edit.about(SUBJECT, brush=name, end=np.array([self.at, *self.through][-1]), **mark.carried)

    def _brush(self, grid: Grid) -> Brush:
        if isinstance(patch := self.brush, str):
            return BRUSHES[patch]
        if patch.lattice != grid.lattice:
            raise HopfloomError(
                f"the patch is of {patch.lattice}, and cannot be stamped on {grid.lattice}; sample one here"
            )
        return Brush("", partial(repeated, offsets=patch.offsets, registers=patch.registers))
