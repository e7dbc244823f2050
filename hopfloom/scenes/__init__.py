"""Scenes: a world's settings and timed actions, as TOML."""
