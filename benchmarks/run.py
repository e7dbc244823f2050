"""Times hopfloom through each of its interfaces. `python benchmarks/run.py [PART ...]`, on a quiet machine."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
PARTS = {path.stem: path for path in sorted(HERE.glob("parts/*.py"))}

if unknown := set(sys.argv[1:]) - PARTS.keys():
    sys.exit(f"no part {', '.join(unknown)}; choose from {', '.join(PARTS)}")
for name in sys.argv[1:] or PARTS:
    print(f"\n## {name}\n", flush=True)
    # A process each, so that none inherits another's memory or threads.
    subprocess.run(
        [sys.executable, PARTS[name]],
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(HERE), *sys.path[1:]])},
        check=True,
    )
