"""The renderer that draws shapes as light on a dark background."""
