"""Turns shapes into pixels, in the glow or in the solid style. It knows no kind of world."""
