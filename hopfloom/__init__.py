"""Weave knots into a lattice, smash them, slice the wreck and rewind."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported on first use, so VTK and trame load only if needed.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
