"""Runs the command line, for `python -m hopfloom`."""

from hopfloom.cli import main

raise SystemExit(main())
