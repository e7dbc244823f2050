"""How a pulse is drawn, and the viewer's tools for it."""
