"""`python -m likeline`."""

import sys

from likeline.cli import main

sys.exit(main())
