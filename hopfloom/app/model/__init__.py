"""The viewer's state and commands. It has no screen, so tests and every screen drive it alike."""
