"""`python -m likeline`."""

import sys

from likeline.cli.main import main

sys.exit(main())
