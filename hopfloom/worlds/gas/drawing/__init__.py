"""How a gas is drawn, and the viewer's tools for it."""
