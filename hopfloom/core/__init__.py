"""What all worlds share: the grid, edits, the history and the registry. It knows no kind of world."""
