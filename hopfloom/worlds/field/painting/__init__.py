"""Brushes, samples and palettes, and the geometry of the lines that they are drawn along."""
