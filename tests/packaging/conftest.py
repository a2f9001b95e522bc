import sys
from pathlib import Path

# The scripts in packaging/ are not a package: they import each other by name.
sys.path += [str(Path(__file__).resolve().parents[2] / name) for name in ("packaging", "packaging/frozen")]
