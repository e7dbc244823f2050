"""The field's settings. hopfloom/laws/built_in/field.law declares the same."""

from dataclasses import dataclass
from typing import Annotated, Any

from hopfloom._native import MAX_FLOW_CAP, MAX_PHASE_LOCK
from hopfloom.base.parameters import Flag, Whole
from hopfloom.laws.settings import LawSettings, built_in_text

MAX_FLUX, DEADLOCK = 160, 200  # by default. Actions and pictures are scaled to these.


@dataclass(frozen=True)
class FieldSettings(LawSettings):
    own_law = "field"

    dissipation: Annotated[int, Whole(0, 255), "How fast heat is lost."] = 15
    thermal_limit: Annotated[int, Whole(0, 65_535), "The heat above which matter unwinds."] = 20_000
    tension: Annotated[bool, Flag(), "Whether deadlocked matter shears quanta off the flows near it."] = False
    redshift: Annotated[int, Whole(0, 32), "The share of moving quanta lost on each hop, in 256ths."] = 0
    flow_cap: Annotated[
        int, Whole(1, MAX_FLOW_CAP), "The most quanta that a node sends in a tick. With more, it is congested."
    ] = MAX_FLUX
    deadlock: Annotated[int, Whole(1, 254), "The occupancy above which a node lets nothing in."] = DEADLOCK
    phase_lock: Annotated[
        int, Whole(0, MAX_PHASE_LOCK), "How strongly a node keeps its spin against the flow that arrives."
    ] = 2

    @property
    def unchanged_law(self) -> bool:
        """Saved runs may hold the text of field.law, so even a new comment in that file changes their digests."""
        return self.law in (None, built_in_text("field"))

    def digested(self) -> dict[str, Any]:
        """The law and its three constants count only when changed, so that digests from before them stay valid."""
        usual = {name: getattr(FieldSettings, name) for name in ("flow_cap", "deadlock", "phase_lock")}
        usual["law"] = self.law if self.unchanged_law else None
        return {name: value for name, value in vars(self).items() if (name, value) not in usual.items()}
