"""The pulse: a toy universe on a torus. docs/pulse.md states its law."""
