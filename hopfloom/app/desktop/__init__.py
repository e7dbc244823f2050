"""The viewer in a desktop window."""
