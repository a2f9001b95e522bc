"""A command is one record, which feeds the menus, the toolbar, the shortcuts and the shortcut sheet."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

Keys = str | QKeySequence.StandardKey
# In macOS's file dialogs these keys work only through a menu item, which Qt knows by its exact text.
_MAC_EDIT_ITEMS: dict[Keys, str] = {
    QKeySequence.StandardKey.Cut: "Cut",
    QKeySequence.StandardKey.Copy: "Copy",
    QKeySequence.StandardKey.Paste: "Paste",
    QKeySequence.StandardKey.SelectAll: "Select All",
}


@dataclass(frozen=True)
class Command:
    name: str  # the action's object name
    text: str
    run: Callable[[], object]
    keys: Sequence[Keys] = ()
    tip: str = ""
    enabled: Callable[[], bool] | None = None
    checked: Callable[[], bool] | None = None
    short: str = ""  # on the toolbar
    role: QAction.MenuRole = QAction.MenuRole.NoRole


@dataclass(frozen=True)
class Menu:
    """None is a separator. Items given as a function are listed afresh each time that the menu opens."""

    title: str
    items: "Sequence[Item] | Callable[[], Sequence[Item]]"


Item = Command | Menu | None


def listed(items: Iterable[Item]) -> Iterator[Command]:
    """Every command that is always there."""
    for item in items:
        if isinstance(item, Command):
            yield item
        elif isinstance(item, Menu) and not callable(item.items):
            yield from listed(item.items)


class Actions:
    """The Qt side of the command table."""

    def __init__(self, window: QWidget, before: Callable[[], None]) -> None:
        """`before` runs ahead of every command."""
        self._window, self._before = window, before
        self._made: dict[str, tuple[Command, QAction]] = {}
        self.menus: dict[str, QMenu] = {}

    def __getitem__(self, name: str) -> QAction:
        return self._made[name][1]

    def build(self, menu: Menu, parent: QWidget) -> QMenu:
        widget = self.menus[menu.title.replace("&", "")] = QMenu(menu.title, parent, toolTipsVisible=True)
        if callable(items := menu.items):
            widget.addAction("…").setEnabled(False)  # macOS leaves an empty menu out of its menu bar
            widget.aboutToShow.connect(lambda: self._refill(widget, items()))
            return widget
        for item in items:
            if isinstance(item, Menu):
                widget.addMenu(self.build(item, widget))
            elif item is None:
                widget.addSeparator()
            else:
                action = _action(item, self._window, self._before)
                self._made[item.name] = (item, action)
                widget.addAction(action)
                self._window.addAction(action)  # so that shortcuts work with the menu bar hidden
                action.triggered.connect(self.refresh)
        return widget

    def _refill(self, widget: QMenu, items: Sequence[Item]) -> None:
        widget.clear()
        for item in items:
            if isinstance(item, Command):
                widget.addAction(_action(item, widget, self._before))
            elif isinstance(item, Menu):
                widget.addMenu(self.menus.get(item.title.replace("&", "")) or self.build(item, widget))
            else:
                widget.addSeparator()

    def refresh(self) -> None:
        for command, action in self._made.values():
            _refresh(command, action)


def stand_for(button: QToolButton, action: QAction) -> None:
    """As `setDefaultAction`, which in Qt 6.11 leaks a connection each time that the action changes."""

    def follow() -> None:
        button.setText(action.iconText())
        button.setIcon(action.icon())
        button.setToolTip(action.toolTip())
        button.setEnabled(action.isEnabled())
        button.setChecked(action.isChecked())

    button.setCheckable(action.isCheckable())
    button.clicked.connect(lambda: action.trigger())
    button.clicked.connect(follow)
    action.changed.connect(follow)
    follow()


def _action(command: Command, parent: QWidget, before: Callable[[], None]) -> QAction:
    action = QAction(command.text, parent, checkable=command.checked is not None)
    action.setObjectName(command.name)
    action.setMenuRole(command.role)
    if sys.platform == "darwin" and command.keys and command.keys[0] in _MAC_EDIT_ITEMS:
        action.setText(_MAC_EDIT_ITEMS[command.keys[0]])
        action.setMenuRole(QAction.MenuRole.TextHeuristicRole)
    action.setIconVisibleInMenu(False)
    bindings = [
        [QKeySequence(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys)
        for keys in command.keys
    ]
    action.setShortcuts(list({key.toString(): key for keys in bindings for key in keys}.values()))
    if command.short:
        action.setIconText(command.short)
    if command.tip:
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{command.tip} ({shortcut})" if shortcut else command.tip)
    action.triggered.connect(lambda: before())
    action.triggered.connect(lambda: command.run())
    _refresh(command, action)
    return action


def _refresh(command: Command, action: QAction) -> None:
    if command.enabled:
        action.setEnabled(command.enabled())
    if command.checked:
        action.setChecked(command.checked())
