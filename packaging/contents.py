"""What goes into the frozen app, and what stays out."""

import re

# Only optional imports lead to these. Without the first line, the app has no means to use the web.
EXCLUDED_MODULES = (
    *("ssl", "_ssl", "_hashlib", "PySide6.QtNetwork"),
    *("tkinter", "sqlite3", "curses", "readline", "_uuid", "pydoc_data", "xmlrpc", "lib2to3", "distutils"),
    *(
        "setuptools",
        "pkg_resources",
        "packaging",
        "numpy.distutils",
        "pandas.io.formats.style",
        "pandas.io.clipboard",
    ),
    *(f"pyqtgraph.{name}" for name in ("examples", "opengl", "jupyter", "flowchart", "canvas", "console")),
    # What is left is special, linalg and optimize, and the parts that optimize imports.
    *(f"scipy.{name}" for name in ("cluster", "datasets", "differentiate", "fftpack", "integrate")),
    *(f"scipy.{name}" for name in ("interpolate", "io", "ndimage", "odr", "signal", "stats")),
)
# pyqtgraph imports the last three whether they are used or not.
QT_MODULES = ("Core", "Gui", "Widgets", "Svg", "PrintSupport", "OpenGL", "OpenGLWidgets", "Test")
_QT_SUPPORT = ("DBus", "XcbQpa", "WaylandClient", "WlShellIntegration")
_QT_PLUGINS = (
    *("qxcb", "qwayland", "qwindows", "qcocoa", "qoffscreen"),
    *("xdg-shell", "adwaita", "bradient"),  # Wayland's windows and their title bars
    *("qxdgdesktopportal", "qgtk3"),  # the desktop's dark mode and file dialogs
    *("composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"),  # accents; other scripts
    "cupsprintersupport",  # on Windows and macOS, printing needs no plugin
)
_UNUSED = re.compile(
    r"PySide6/(Qt/)?translations/|opengl32sw\.dll|pyqtgraph/(colors/maps|icons/peegee|examples)/"
    r"|pandas/io/formats/templates/|\.(pyi|pxd|pyx|h|a|lib)$"
)
# Every other library of the build machine is left for the user's system to supply, which knows its own
# fonts and graphics drivers. These are Python's, and the small X11 ones that desktops often lack.
_CARRIED = re.compile(
    r"(lib)?(python[\d.]*|ffi(-\d+)?|expat|z|zlib|bz2|lzma|mpdec|vcruntime140\w*|msvcp140\w*)\.(so|dll)"
    r"|libxcb-(cursor|icccm|image|keysyms|render-util|shape|util)\.so",
    re.IGNORECASE,
)


def ships(place: str) -> bool:
    """Whether a file is needed, by its place in the frozen app."""
    place = place.replace("\\", "/")
    if plugin := re.search(r"PySide6/(?:Qt/)?plugins/[^/]+/(?:lib)?([^/.]+)", place):
        return plugin[1] in _QT_PLUGINS
    if library := re.search(r"(?:^|/)(?:lib)?Qt6?([A-Z]\w*)(?:\.|$)", place):
        return not place.startswith(("PySide6/", "libQt", "Qt")) or library[1] in QT_MODULES + _QT_SUPPORT
    return not _UNUSED.search(place)


def carried(library: str) -> bool:
    """Whether a shared library that came from the build machine, and not from a wheel, goes in."""
    return bool(_CARRIED.match(library))
