"""Keeps what has been worked out from a world's state, since the picture and the panels often need the same."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from hopfloom.core.world import World

Result = TypeVar("Result")


def cached_until_changed(function: Callable[..., Result]) -> Callable[..., Result]:
    """Caches a function of a world, and of any further arguments, until that world's state changes."""
    kept: WeakKeyDictionary[World[Any], tuple[object, dict[Hashable, Result]]] = WeakKeyDictionary()

    @functools.wraps(function)
    def cached(world: World[Any], *arguments: Hashable) -> Result:
        if world not in kept or kept[world][0] is not world.revision:
            kept[world] = world.revision, {}
        results = kept[world][1]
        if arguments not in results:
            results[arguments] = function(world, *arguments)
        return results[arguments]

    return cached
