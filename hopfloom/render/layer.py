"""The base of what draws a world."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom.render.camera import Camera


class Layer(ABC):
    """It is made from a VTK renderer, to which it adds its actors, and lasts while the kind and the mode stay."""

    @abstractmethod
    def update(self, world: Any, view: Any, camera: Camera, line_width: float) -> float:
        """Feed the actors, and return the strength of bloom that suits the picture."""

    def retouch(self, pixels: NDArray[np.uint8], camera: Camera) -> None:  # noqa: B027
        """Draw on what VTK drew, before the bloom. Shape (height, width, 4), with the bottom row first."""
