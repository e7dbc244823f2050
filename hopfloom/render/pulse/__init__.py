"""How a pulse universe is coloured, and what is drawn over it."""
