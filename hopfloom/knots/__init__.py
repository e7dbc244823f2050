"""Curves, their weaving into the lattice, and the strands read back from it."""
