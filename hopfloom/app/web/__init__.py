"""The viewer in a browser or a notebook."""
