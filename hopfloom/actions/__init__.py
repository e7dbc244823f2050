"""Actions: each turns its parameters into an edit."""

from hopfloom.actions.fill import Fill
from hopfloom.actions.throw import Throw
from hopfloom.actions.tow import Tow
from hopfloom.actions.weave import Weave
from hopfloom.worlds.edits import Action

# By the name that follows `do =` in a scene.
ACTIONS: dict[str, type[Action]] = {action.verb(): action for action in (Fill, Throw, Tow, Weave)}
