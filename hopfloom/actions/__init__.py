"""Actions: each turns its parameters into an edit. One that is defined in this folder is known everywhere."""

import importlib
import inspect
import pkgutil

from hopfloom.worlds.edits import Action

# By the name that follows `do =` in a scene.
ACTIONS: dict[str, type[Action]] = {
    found.verb(): found
    for module in pkgutil.iter_modules(__path__)
    for _, found in inspect.getmembers(importlib.import_module(f"{__name__}.{module.name}"), inspect.isclass)
    if issubclass(found, Action) and not inspect.isabstract(found)
}
