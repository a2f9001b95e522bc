"""The main window: it lays the parts out and connects them, and holds no logic of its own."""

from importlib.resources import files

from PySide6.QtCore import QByteArray, QMargins, QSize, Qt
from PySide6.QtGui import QCloseEvent, QGuiApplication, QIcon, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QSplitter

from likeline.document.document import Document
from likeline.storage import examples
from likeline.ui.base import desktop, theme
from likeline.ui.base.commands import Actions
from likeline.ui.base.focus import UndoRouter, order_tab_stops
from likeline.ui.base.preferences import remembered, settings
from likeline.ui.base.style import Style
from likeline.ui.base.workers import Worker
from likeline.ui.controls.sidebar import Sidebar
from likeline.ui.export.menu import Exports
from likeline.ui.files.menu import Files
from likeline.ui.gestures.data_input import DataInput, ResidualInput
from likeline.ui.lessons.player import LessonPlayer
from likeline.ui.pages.registry import page_named
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.plots.data.residual_plot import ResidualPlot
from likeline.ui.session.editor import Editor
from likeline.ui.shell import menus
from likeline.ui.shell.fit_reveal import FitRevealAnimation
from likeline.ui.shell.headline_label import HeadlineLabel
from likeline.ui.shell.present_mode import PRESENT_SCALE, PRESENT_WEIGHT, FullScreen, PlotMaximiser
from likeline.ui.shell.status_bar import StatusBar
from likeline.ui.shell.tab_widget import Tabs
from likeline.ui.shell.toolbar import Toolbar
from likeline.ui.widgets.banner import Banner
from likeline.ui.widgets.layouts import boxed, column, row

_SIDEBAR_EMS = (15.5, 20.0, 23.0)  # with large type in a small window, as usual, and in a large window
_SIZE, _FRAME = QSize(1500, 880), QMargins(8, 40, 8, 8)  # the frame is the system's, with its title bar
_PAGE_SHARE = 0.44  # of the width that the pages divide with the data plot


class Window(QMainWindow):
    def __init__(self, document: Document | None = None) -> None:
        super().__init__()
        self.presenting = False
        defaults = {"theme": "system", "textSize": theme.system_text_size()}
        self._preferred = {name: remembered(name, default) for name, default in defaults.items()}
        theme.dress(style := self._style())
        self.editor = editor = Editor(document or examples.example("study").document(), style, self)
        self.banner = Banner()
        self._build_stage()
        self.files, self.exports = Files(self, editor, self.banner), Exports(self, editor, self.banner)
        self.lessons = LessonPlayer(editor, self.banner)
        self.setCentralWidget(
            boxed(column(self.banner, self.files.loading, self.lessons, self._body, spacing=0))
        )
        self.setStatusBar(StatusBar(editor))
        self._build_commands()
        self._undo_router = UndoRouter(self)
        self.tabs.help.clicked.connect(lambda: self.open_manual(self.tabs.current.manual))
        self.setWindowIcon(QIcon(str(files("likeline.resources") / "icons" / "likeline.png")))
        for signal in (editor.changed, editor.editable_changed, editor.selection_changed, editor.analysed):
            signal.connect(self._refresh)
        editor.replaced.connect(self._take_view)
        self.files.lesson_wanted.connect(self.lessons.open_files)
        editor.panel_wanted.connect(self.show_page)
        self.tabs.page_changed.connect(self.maximiser.restore)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        desktop.accessibility().contrastPreferenceChanged.connect(self._restyle)
        self._full_screen = FullScreen(self)
        self._full_screen.ended.connect(self.toggle_presenting)
        self._full_screen.screen_changed.connect(self._restyle)
        self._restyle()
        self._restore_layout()
        self._take_view()
        self._refresh()
        self.data_plot.setFocus()

    def _build_stage(self) -> None:
        editor = self.editor
        self.sidebar = Sidebar(editor)
        self.readouts = self.sidebar.readouts
        self.data_plot = DataPlot()
        self.residual_plot = ResidualPlot(self.data_plot)
        self.data_plot.input = self.data_input = DataInput(editor, self.data_plot)
        self.residual_plot.input = ResidualInput(editor, self.residual_plot)
        self._plots = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self.headline = HeadlineLabel(editor)
        self._plots.addWidget(self.headline)
        for plot in (self.data_plot, self.residual_plot):
            self._plots.addWidget(plot)
            editor.watch(plot)
        self._plots.setSizes([1, 7900, 2100])
        self._plots.handle(1).setEnabled(False)
        self.tabs = Tabs(editor)
        self.tabs.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._stage = QSplitter(childrenCollapsible=False, handleWidth=3)
        self._stage.addWidget(self._plots)
        self._stage.addWidget(self.tabs)
        self._stage.setSizes([round(10_000 * (1 - _PAGE_SHARE)), round(10_000 * _PAGE_SHARE)])
        self._body = boxed(row(self.sidebar, self._stage, spacing=0))
        self.maximiser = PlotMaximiser(self._stage)
        self.revealer = FitRevealAnimation(editor, self.data_plot)

    def _build_commands(self) -> None:
        self.commands, self.table = Actions(self, self.editor.cancel_gesture), menus.table(self)
        for menu in self.table:
            self.menuBar().addMenu(self.commands.build(menu, self))
        self.toolbar = Toolbar(self.commands, self)
        self.addToolBar(self.toolbar)

    def _refresh(self) -> None:
        editor = self.editor
        if editor.in_gesture:
            return
        self.commands.refresh()
        if not self.maximiser.plot:
            self.headline.setVisible(not editor.in_lesson)  # a lesson has its own words, and answers to keep
        for name in ("open", "redo", "clear"):
            self.toolbar.tools[name].setVisible(not self.presenting)
        self.toolbar.tools["editPoints"].setVisible(
            editor.document.table.measured or not editor.editable or editor.protected
        )
        self.toolbar.tools["showControls"].setVisible(self.presenting or self.sidebar.isHidden())
        self.toolbar.tools["showBells"].setVisible(not editor.document.squares_only)
        noise = editor.analysis.noise
        self.commands["showSquares"].setIconText(noise.loss_name.capitalize())
        self.commands["showBells"].setIconText("Bars" if noise.discrete else "Bells")
        self.toolbar.fit()
        for name, step in (("undo", editor.undo_stack.undoText()), ("redo", editor.undo_stack.redoText())):
            self.commands[name].setText(
                f"&{name.title()} {step[:1].lower()}{step[1:]}".replace("&&", "&").strip()
            )
        work = editor.own_work
        name = work.path.stem if work.path else work.document.table.title or "Untitled"
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – Likeline")
        if work.modified != self.isWindowModified():  # under X11 every call keeps a few bytes
            self.setWindowModified(work.modified)

    def replace(self, label: str, document: Document) -> None:
        if self.files.may_replace(clearing=not document.table.size):
            self.editor.open(label, document)

    def step(self, direction: int) -> None:
        """A clicker's buttons: they step the lesson, or else the derivation."""
        if self.lessons.isVisible():
            self.lessons.step(direction)
        else:
            self.tabs.show_panel("derivation")
            self.tabs.panels["derivation"].step(direction)  # type: ignore[attr-defined]

    def open_manual(self, place: str) -> None:
        from likeline.ui.shell.manual import Manual

        (self.findChild(Manual) or Manual(self)).open_at(place)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        order_tab_stops((self.sidebar, self._plots, self.tabs))
        return super().focusNextPrevChild(forwards)

    # Look

    def prefer(self, name: str, value: object) -> None:
        self._preferred[name] = value
        settings().setValue(name, value)
        self._restyle()

    def prefers(self, name: str, value: object) -> bool:
        return bool(self._preferred[name] == value)

    def _style(self) -> Style:
        size = self._preferred["textSize"]
        style = theme.style_for(str(self._preferred["theme"])).scaled(
            size if size in theme.TEXT_SIZES else 1.0
        )
        if not self.presenting:
            return style
        # The back row sees a share of the screen, however many pixels it has.
        screen = self.screen().size()
        size = PRESENT_SCALE * max(min(screen.height() / 720, screen.width() / 1280), 0.85)
        return style.scaled(max(size / style.scale, 1.0), PRESENT_WEIGHT)

    def _restyle(self) -> None:
        theme.dress(style := self._style())
        self.toolbar.set_style(style)
        self.tabs.set_style(style)
        self.banner.set_style(style)
        self.editor.set_style(style)
        self._size_sidebar()

    def _size_sidebar(self) -> None:
        least, usual, most = (ems * self.editor.style.em for ems in _SIDEBAR_EMS)
        width = min(max(0.21 * self.width(), usual), most, max(0.26 * self.width(), least))
        self.sidebar.setFixedWidth(round(width))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_sidebar()
        self.toolbar.fit()

    def toggle_controls(self) -> None:
        self._show_controls(self.sidebar.isHidden())

    def _show_controls(self, shown: bool) -> None:
        if not shown and self.sidebar.isAncestorOf(self.focusWidget()):
            self.data_plot.setFocus()  # else Qt passes it on as Tab would, and the plot gets a ring
        self.sidebar.setVisible(shown)
        self.data_plot.detailed = self.headline.offers_scale = not shown
        self.editor.refresh()

    def toggle_presenting(self) -> None:
        self.presenting = not self.presenting
        self.menuBar().setVisible(not self.presenting)
        self.statusBar().setVisible(not self.presenting)
        self._show_controls(not self.presenting)
        self._restyle()
        self._full_screen.set_on(self.presenting)
        self._refresh()

    def toggle_maximised(self) -> None:
        if self.maximiser.plot:
            self.maximiser.restore()
        else:
            self.maximiser.maximise(self.maximiser.pointed_at(self.data_plot))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.maximiser.plot:
            self.maximiser.restore()
        elif event.key() == Qt.Key.Key_Escape and self.presenting:
            self.toggle_presenting()
        self._refresh()

    # Layout

    def show_page(self, name: str) -> None:
        """Show a page, and unfold the section that holds its controls."""
        page = page_named(name)
        if page.section:
            self.sidebar.unfold(page.section)
        self.tabs.show_panel(name)

    def unfold_data(self) -> None:
        self._show_controls(True)
        self.sidebar.unfold("data")
        self.sidebar.sections["data"].heading.setFocus()

    def _take_view(self) -> None:
        self.maximiser.restore()
        self.show_page(self.editor.document.viewport.panel)

    def _restore_layout(self) -> None:
        if not self.restoreGeometry(remembered("geometry", QByteArray())):
            room = self.screen().availableSize().shrunkBy(_FRAME)
            self.resize(room.boundedTo(_SIZE))
            if room.boundedTo(_SIZE) != _SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self._plots.restoreState(remembered("plotColumn", QByteArray()))
        self._stage.restoreState(remembered("stage", QByteArray()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.lessons.may_close() and self.files.may_close()):
            event.ignore()
            return
        if self.presenting:
            self.toggle_presenting()
        self.maximiser.restore()
        stored = settings()
        stored.setValue("geometry", self.saveGeometry())
        stored.setValue("plotColumn", self._plots.saveState())
        stored.setValue("stage", self._stage.saveState())
        self.editor.shut_down()
        for worker in self.findChildren(Worker):
            worker.shut_down()
