"""A `STYLE` for each kind of world, in the module of that name."""
