"""Opening worlds, and exporting them."""
