"""Dressing the widgets in a style."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from likeline.ui.base import desktop
from likeline.ui.base.style import CONTRAST, DARK, LIGHT, LIGHT_CONTRAST, Style

THEMES = {"system": "Follow the system", "light": "Light", "dark": "Dark", "contrast": "High contrast"}
TEXT_SIZES = {1.0: "Normal", 1.15: "Large", 1.3: "Larger", 1.6: "Largest"}


def style_for(theme: str) -> Style:
    light, dark = (LIGHT_CONTRAST, CONTRAST) if desktop.wants_contrast() else (LIGHT, DARK)
    system = dark if desktop.is_dark() else light
    return {"light": LIGHT, "dark": DARK, "contrast": CONTRAST}.get(theme, system)


def system_text_size() -> float:
    """Return the text size that is nearest to the one chosen for the whole desktop."""
    wanted = desktop.text_scale()
    return min(TEXT_SIZES, key=lambda size: abs(size - wanted))


def _palette(style: Style) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(
        QColor(style.tint(style.foreground, 0.14 if style.dark else 0.02)), QColor(style.panel)
    )
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), style.foreground),
        ((role.ToolTipBase, role.HighlightedText), style.paper),
        # Outlines vanish on a dark panel, so boxes must stand out by their fill.
        ((role.Base,), style.tint(style.foreground, 0.17) if style.dark else style.paper),
        ((role.AlternateBase,), style.tint(style.foreground, 0.11) if style.dark else style.panel),
        ((role.Highlight, role.Link, role.Accent), style.likelihood),
        ((role.PlaceholderText,), style.muted),
        ((role.Mid,), style.rule),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(style.tint(style.foreground, 0.42)))
    return palette


def dress(style: Style) -> None:
    """Set the application's palette and font."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    # Without this, a new palette or font stops at any widget that has a style sheet.
    application.setAttribute(Qt.ApplicationAttribute.AA_UseStyleSheetPropagationInWidgetStyles)
    application.setPalette(_palette(style))
    application.setFont(style.font())


def bar_sheet(style: Style) -> str:
    """For toolbars and tab bars alone: a style sheet would slow the widgets that repaint in a drag."""
    pad, small = round(0.62 * style.em), round(0.3 * style.em)
    return f"""
        QToolBar {{ background: {style.panel}; border: 0; border-bottom: 1px solid {style.rule};
                    padding: {small}px; spacing: 2px; }}
        QToolBar::separator {{ background: {style.rule}; width: 1px; margin: {small}px {pad}px; }}
        QToolButton {{ color: {style.foreground}; padding: {small}px {small}px; border: 1px solid transparent;
                       border-radius: 5px; font-size: {round(style.em)}px; }}
        QToolButton:disabled {{ color: {style.tint(style.foreground, 0.42)}; }}
        QToolButton:hover {{ background: {style.tint(style.foreground, 0.1)}; }}
        QToolButton:checked {{
            background: {style.paper}; border-color: {style.tint(style.foreground, 0.38)};
        }}
        QToolButton:focus {{ border-color: {style.likelihood}; }}
        QToolButton::menu-indicator {{ image: none; }}
        QTabBar {{ font-size: {round(style.em)}px; }}
        QTabBar::tab {{ color: {style.muted}; padding: {small + 2}px {small + 2}px; border: 0;
                        border-bottom: 3px solid transparent; }}
        QTabBar::tab:hover {{ color: {style.foreground}; }}
        QTabBar::tab:selected {{ color: {style.foreground}; border-bottom-color: {style.likelihood}; }}
        QTabBar#pageBar::tab {{ padding: {small}px {pad}px; margin: {small + 1}px 0 {small - 1}px {small}px;
                                border: 0; border-radius: {round(0.7 * style.em)}px; }}
        QTabBar#pageBar::tab:selected {{ background: {style.tint(style.likelihood, 0.18)}; }}
        QTabBar#pageBar::tab:focus {{ background: {style.tint(style.likelihood, 0.36)}; }}
        QTabBar::tab:focus {{ background: {style.tint(style.likelihood, 0.2)}; }}
    """
