"""Pictures of any kind of world.

A `view` says how to look, and gives the `camera`. The kind's `style` turns the world into `shapes`, coloured through
`quantities` and `palettes`. The `canvas` has `raster` turn those into pixels, and adds the margins of `figures`.
Users call `pictures`, `movies` and `plotting`, which take bare `curves` as well as worlds.
"""
