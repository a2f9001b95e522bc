"""What every plot is built from."""

from likeline.ui.base.pyqtgraph_import import import_pyqtgraph

import_pyqtgraph()
