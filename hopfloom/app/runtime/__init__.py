"""The viewer's threads: the loop that plays and draws, its command queue, background tasks and autosave."""
