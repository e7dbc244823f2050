"""Opening worlds, saving them and exporting them."""
