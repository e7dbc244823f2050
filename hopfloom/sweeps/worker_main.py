"""What a local worker process runs first, in place of the user's script.

It needs no code: to reach it, Python imports this package, and so `dask_import`, before Dask imports itself.
"""
