"""Importing pyqtgraph without building every class in Qt.

PySide builds a class when it is first named. pyqtgraph copies every name in `dir` of three Qt modules into
empty modules of its own, which builds them all and takes a tenth of the launch.
"""

import sys
from collections.abc import Iterator
from functools import partial
from types import ModuleType

from PySide6 import QtCore, QtGui, QtWidgets

_MODULES = (QtCore, QtGui, QtWidgets)


def import_pyqtgraph() -> None:
    """Import pyqtgraph with nothing to copy: its modules fetch each name from PySide when it is used."""
    if "pyqtgraph" in sys.modules:
        return
    listers = {module: module.__dir__ for module in _MODULES}
    for module in listers:
        forwarder = ModuleType(module.__name__.replace("PySide6", "pyqtgraph.Qt"))
        vars(forwarder)["__getattr__"] = partial(_fetch, module, forwarder)
        sys.modules[forwarder.__name__] = forwarder
        vars(module)["__dir__"] = list
    try:
        import pyqtgraph  # noqa: F401
    finally:
        for module, lister in listers.items():
            vars(module)["__dir__"] = lister


def _fetch(source: ModuleType, forwarder: ModuleType, name: str) -> object:
    return vars(forwarder).setdefault(name, getattr(source, name))  # kept, as every frame asks again


def build_classes_when_idle() -> None:
    """Build the other classes, one between each two events, so that no gesture or worker has to."""
    _build_next(getattr(module, name) for module in _MODULES for name in dir(module) if name[0] == "Q")


def _build_next(classes: Iterator[object]) -> None:
    if next(classes, None) is not None:
        QtCore.QTimer.singleShot(0, lambda: _build_next(classes))
