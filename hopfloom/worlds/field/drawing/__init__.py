"""How a field is drawn, and the viewer's tools for it."""
