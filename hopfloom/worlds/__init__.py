"""One folder for each kind of world. Nothing outside a folder imports it, except through `core.registry`."""
