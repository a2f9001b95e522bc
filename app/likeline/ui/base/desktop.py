"""What differs between Windows, macOS and Linux desktops, and the accessibility settings made in them."""

import sys
from functools import cache
from itertools import chain

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QAccessibilityHints, QFont, QFontDatabase, QGuiApplication, QStyleHints

_SANS_SERIF = ("Segoe UI", "Tahoma", "Arial")
_COLOR_WINDOW = 5
_ACCESSIBILITY = r"HKEY_CURRENT_USER\Software\Microsoft\Accessibility"


def adapt(application: QGuiApplication) -> None:
    """Even out what Qt and Python do differently on each system."""
    # By default macOS lets Tab reach only text boxes and lists.
    application.styleHints().setTabFocusBehavior(Qt.TabFocusBehavior.TabFocusAllControls)
    # A busy worker yields this often; at Python's usual 5 ms, every Qt call would wait that long.
    sys.setswitchinterval(0.0003)
    if sys.platform == "win32":
        import ctypes

        # Windows waits whole milliseconds, so less would be none, and two threads would take turns at every
        # step. Unless it is asked for a finer clock, it rounds each wait up to 16 ms.
        sys.setswitchinterval(0.001)
        ctypes.windll.winmm.timeBeginPeriod(1)
        # Wine names a font that it may not have, and Qt then takes the first in the alphabet.
        installed, usual = QFontDatabase.families(), application.font()
        known = (name for name in _SANS_SERIF if name in installed)
        others = (name for name in installed if name.endswith(" Sans"))
        if usual.family() not in installed and (family := next(chain(known, others), "")):
            application.setFont(QFont(family, usual.pointSize()))


@cache
def _hints() -> tuple[QStyleHints, QAccessibilityHints]:
    """Return Qt's two objects. Both are kept, as PySide disowns the second when it forgets the first."""
    hints = QGuiApplication.styleHints()
    return hints, hints.accessibility()


def accessibility() -> QAccessibilityHints:
    return _hints()[1]


def wants_contrast() -> bool:
    return accessibility().contrastPreference() == Qt.ContrastPreference.HighContrast


def is_dark() -> bool:
    if sys.platform == "win32" and wants_contrast():  # Qt calls a contrast theme neither dark nor light
        import ctypes

        return sum(ctypes.windll.user32.GetSysColor(_COLOR_WINDOW).to_bytes(3)) < 3 * 128
    return QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark


def text_scale() -> float:
    """Return Windows's "Text size" as a factor. Other desktops enlarge the whole window instead."""
    if sys.platform == "win32":
        percent = QSettings(_ACCESSIBILITY, QSettings.Format.NativeFormat).value("TextScaleFactor")
        if isinstance(percent, int):
            return percent / 100
    return 1.0
