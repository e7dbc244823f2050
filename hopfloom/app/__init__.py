"""The viewer: one controller, in a browser or a window."""
