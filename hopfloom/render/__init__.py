"""Colour, textures and pictures."""
