"""Curves, their knot types, their weaving into a lattice, and the strands that are read back from it.

`selecting` takes curves from `names` or from the `readers` of files. `geometry` rounds them to whole coordinates,
`diagrams` projects and simplifies them, and `naming` looks their `polynomials` up in the `table`. An open chain goes
through `closing` first. `weaving` and `circulation` lay curves in a world, and `strands` describes what it then holds.
"""
