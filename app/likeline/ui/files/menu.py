"""The File menu: what opens, replaces, saves and restores the window's work."""

import sys
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

from likeline.document import edits
from likeline.document.document import Document, Variables, Viewport
from likeline.document.reread import carried_over, template_for
from likeline.document.table import DataTable
from likeline.lessons import hand_ins_in, is_lesson
from likeline.tables.table import Progress, ReadOptions, Table, TableError
from likeline.text.words import listed
from likeline.ui.base.commands import Command, Item, Menu
from likeline.ui.base.qt import Application
from likeline.ui.base.workers import Worker
from likeline.ui.files.autosave import Autosaver, Orphan, next_orphan
from likeline.ui.files.drops import Drops, contents
from likeline.ui.files.loading import Loading, Source
from likeline.ui.files.many import ManyFiles
from likeline.ui.files.saving import Saving, table_of, written_at
from likeline.ui.session.editor import Editor
from likeline.ui.widgets import recent
from likeline.ui.widgets.banner import Banner
from likeline.ui.widgets.prompts import file_to_open

_Key = QKeySequence.StandardKey
_STALE_MS = 50
_MOST_SQUARES = 40  # more than this would bury the data, so they wait to be switched on


class Files(QObject):
    lesson_wanted = Signal(list)  # a lesson’s file, or hand-ins and their folders

    def __init__(self, window: QWidget, editor: Editor, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._editor, self._banner = window, editor, banner
        self.loading = Loading(window)
        self.saving = Saving(window, editor, banner)
        self.autosaver = Autosaver(self, self.saving.unsaved, banner)
        self._sources: dict[int, tuple[Source, ReadOptions]] = {}  # by table
        self._searcher, self._seen = Worker(self), set[str]()
        self._offered: Orphan | None = None
        self._asked = ""
        self.many = ManyFiles(window, editor, banner, self.loading, self._replace, self._answers)
        self._drops = Drops(window, self._take)
        editor.changed.connect(self.autosaver.request)
        editor.changed.connect(self._raise_question)
        self.saving.settled.connect(self.autosaver.request)

    def items(self) -> list[Item]:
        return [
            Command("newWindow", "&New window", self._new_window, [_Key.New]),
            Command("open", "&Open…", self._choose, [_Key.Open], "Open a table or a document", short="Open"),
            Menu("Open &recent", self._recent_items),
            Command(
                "readAgain",
                "Read again with other op&tions…",
                self.read_again,
                enabled=lambda: table_of(self._editor.own_work.document) in self._sources,
            ),
            Command(
                "fitMany",
                "Fit &many files like this…",
                self.many.choose,
                tip="Fit other files in the same way, into one table of estimates",
                enabled=self.many.has_template,
            ),
            None,
            Command("save", "&Save", self.saving.save, [_Key.Save]),
            Command("saveAs", "Save &as…", partial(self.saving.save, choose=True), ["Ctrl+Shift+S"]),
        ]

    def _recent_items(self) -> list[Item]:
        def entry(path: Path) -> Command:
            text = f"{path.name}  ({path.parent.name})".replace("&", "&&")
            return Command("recent", text, partial(self.open_path, path))

        entries: list[Item] = [entry(path) for path in recent.paths()]
        return [
            *entries,
            None,
            Command("clearRecent", "Clear the list", recent.clear, enabled=lambda: bool(entries)),
        ]

    def _new_window(self) -> None:
        """In a process of its own, so that neither window can take the other down."""
        arguments = [] if getattr(sys, "frozen", False) else ["-P", "-m", "likeline"]
        QProcess.startDetached(sys.executable, arguments)

    def start(self, path: Path | None = None, *others: Path) -> None:
        """Begin keeping safety copies, and open the first of the files that the program was started with."""
        given = [path, *others] if path else []
        if isinstance(application := QApplication.instance(), Application):
            given += application.send_files_to(self.open_path)
        self.autosaver.start()
        self._look_for_orphans()
        if given:
            self._take(given)

    def may_replace(self, *, clearing: bool = False) -> bool:
        return self.saving.may_replace(clearing=clearing)

    def may_close(self) -> bool:
        """After a yes, the window must close: its safety copies are gone."""
        if not self.saving.may_close():
            return False
        self.loading.cancel()
        self.autosaver.finish()
        if self._offered:
            self._offered.copy.release(discard=False)
        return True

    def show_left_out(self) -> None:
        from likeline.ui.files.left_out import LeftOut

        LeftOut(self._window, self._editor).show()

    # Opening

    def _choose(self) -> None:
        if path := file_to_open(self._window, recent.folder()):
            self.open_path(path)

    def paste(self) -> None:
        offered = QGuiApplication.clipboard().mimeData()
        self._take(contents(offered) if offered else "")

    def _take(self, given: list[Path] | str) -> None:
        if not given:
            self._banner.notify("There is no table to paste. Copy some cells in a spreadsheet first.")
        elif isinstance(given, str):
            self._read(Source(given))
        elif any(any(hand_ins_in(path)) for path in given):
            self._when_idle(partial(self.lesson_wanted.emit, given))
        elif len(given) > 1 or given[0].is_dir():
            self._when_idle(partial(self.many.take, given, self.open_path))
        else:
            self.open_path(given[0])

    def _answers(self) -> ReadOptions:
        known = self._sources.get(table_of(self._editor.document))
        return known[1] if known else ReadOptions()

    def _replace(self, label: str, document: Document, kept: bool) -> None:
        def show() -> None:
            if self.may_replace():
                shown = edits.with_viewport(document, panel=self._editor.document.viewport.panel)
                self._editor.open(label, shown, kept=kept)

        self._when_idle(show)

    def open_path(self, path: Path) -> None:
        from likeline.storage import disk

        path = path.absolute()
        if disk.is_document(path):
            self._open_document(path)
        elif is_lesson(path) or any(hand_ins_in(path)):
            self._when_idle(partial(self.lesson_wanted.emit, [path]))
        else:
            self._read(Source(path))

    def _load(self, name: str, load: Callable[[], Document], done: Callable[[Document], None]) -> None:
        from likeline.storage.format import DocumentError

        def job(_: Progress) -> Document | str:
            try:
                return load()
            except DocumentError as error:
                return str(error)

        def loaded(result: Document | str) -> None:
            if isinstance(result, str):
                self._banner.notify(f"Could not open {name}. {result}")
            else:
                self._when_idle(partial(done, result))

        self.loading.run(name, job, loaded)

    def _open_document(self, path: Path) -> None:
        from likeline.storage import disk

        read_at = written_at(path) or 0.0

        def show(document: Document) -> None:
            known = self.saving.known_until.get(path)
            if not self.may_replace():
                return
            if self.saving.known_until.get(path) != known:  # that question was answered by saving over it
                self._open_document(path)
                return
            self.saving.known_until[path] = read_at
            self._editor.open("Open a document", document, path)
            recent.add(path)

        self._load(f"“{path.name}”", partial(disk.load, path), show)

    def _when_idle(self, action: Callable[[], None]) -> None:
        """A load may end in the middle of a drag, or behind a dialog."""
        if self._editor.in_gesture or QApplication.activeModalWidget():
            QTimer.singleShot(_STALE_MS, self, partial(self._when_idle, action))
        else:
            action()

    def _read(self, source: Source) -> None:
        options = ReadOptions()

        def read(table: Table | TableError) -> None:
            if isinstance(table, TableError):
                answers = [("Other options…", partial(self._preview, source, options, table))]
                could_help = isinstance(source.origin, str) or source.origin.is_file()
                self._banner.notify(
                    f"Could not open {source.name}. {table}",
                    [*answers, ("Dismiss", lambda: None)] if could_help else [],
                )
            elif table.is_plain:
                (x, y), like = table.usable_columns(), self._template_for(table)
                self._when_idle(
                    partial(
                        self._show,
                        source,
                        options,
                        table,
                        like.variables if like else Variables((x,), y),
                        like,
                    )
                )
            else:
                self._when_idle(partial(self._preview, source, options, table))

        self.loading.run(source.name, partial(source.read, options), read)

    def read_again(self) -> None:
        document = self._editor.own_work.document
        if known := self._sources.get(table_of(document)):
            self._preview(*known, None, document)

    def _preview(
        self,
        source: Source,
        options: ReadOptions,
        table: Table | TableError | None,
        like: Document | None = None,
    ) -> None:
        from likeline.ui.files.import_dialog import ImportDialog

        like = like or (self._template_for(table) if isinstance(table, Table) else None)
        preview = ImportDialog(self._window, self._editor.style, source, options, table, like)
        preview.chosen.connect(lambda given, read, chosen: self._show(source, given, read, chosen, like))
        preview.open()

    def _template_for(self, table: Table) -> Document | None:
        return template_for(self._editor.own_work.document, [column.name for column in table.columns])

    def _show(
        self,
        source: Source,
        options: ReadOptions,
        table: Table,
        chosen: Variables,
        like: Document | None = None,
    ) -> None:
        if not self.may_replace():
            return
        data = DataTable.from_table(table, source.title)
        if like:
            document, lost = carried_over(like, data, chosen)
            if lost:
                names = listed(f"“{name}”" for name in lost)
                self._banner.notify(f"Read this way, the table has no {names}, so the fit goes without.")
        else:
            document = Document(data, chosen, viewport=Viewport(panel=self._editor.document.viewport.panel))
            if table.columns[chosen.x[0]].counts_rows:
                document = edits.set_model(document, curve="constant")
            document = edits.with_variables(document, x_errors=edits.x_errors_due(document))
            if data.size > _MOST_SQUARES:
                document = edits.with_display(document, residuals="sticks")
        self._sources[table_of(document)] = source, options
        weakref.finalize(table.lines, self._sources.pop, table_of(document))
        if isinstance(source.origin, Path):
            self._editor.open("Open a table", document)
            recent.add(source.origin)
        else:
            self._editor.open("Paste a table", document, kept=False)

    def _raise_question(self) -> None:
        """A column that was left in doubt in the preview has now been chosen."""
        document = self._editor.document
        questions = (document.table.columns[index].question for index in document.variables.columns)
        text = next((question.text for question in questions if question), "")
        if text and text != self._asked and table_of(document) in self._sources:
            self._banner.notify(text, [("Say which…", self.read_again), ("Dismiss", lambda: None)])
        self._asked = text

    # Work left by a crash

    def _look_for_orphans(self) -> None:
        self._offered = None
        self._searcher.submit(lambda _: next_orphan(self._seen), self._offer)

    def _offer(self, found: Orphan | str | None) -> None:
        if isinstance(found, str):
            self._banner.notify(found, [("Dismiss", self._look_for_orphans)])
        elif found:
            self._offered = found
            self._banner.notify(
                found.offer(),
                [
                    ("Restore", partial(self._restore, found)),
                    ("Discard", partial(self._pass_over, found, discard=True)),
                    ("Not now", partial(self._pass_over, found, discard=False)),
                ],
            )

    def _pass_over(self, orphan: Orphan, *, discard: bool) -> None:
        orphan.copy.release(discard=discard)
        self._look_for_orphans()

    def _restore(self, orphan: Orphan) -> None:
        path = orphan.about.path

        def show(document: Document) -> None:
            if not self.may_replace():
                self._offer(orphan)
                return
            if path:
                self.saving.known_until[path] = orphan.about.time
            self._editor.open("Restore unsaved work", document, path, kept=False)
            self.saving.watch_over(self._editor.work)
            self.autosaver.adopt(orphan.copy, self._editor.work)
            self._look_for_orphans()

        self._load("the unsaved work", orphan.slot.load, show)
