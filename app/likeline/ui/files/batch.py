"""Many files fitted like the open one, into one table of estimates."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from likeline.analysis.analysis import analyse
from likeline.document.document import Document
from likeline.document.reread import fitted_like
from likeline.document.table import DataTable
from likeline.reports.batch import FileFit, as_document, batch_csv, estimate_names, file_fit
from likeline.reports.statistics import STATISTICS
from likeline.stats.base.failure import CancelCheck, Cancelled, SpecError
from likeline.storage import disk
from likeline.storage.format import DocumentError
from likeline.tables.reader import read_table
from likeline.tables.table import Progress, ReadOptions, TableError
from likeline.text.numbers import with_error
from likeline.text.words import natural_key, plural
from likeline.ui.base.workers import Worker
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.banner import Banner
from likeline.ui.widgets.export_saver import Saver
from likeline.ui.widgets.layouts import button, column, label, row
from likeline.ui.widgets.listing import Listing

_STRETCH_SECONDS = 0.25  # between two updates of the table
_GOODNESS = {"chi2_reduced": "χ²/dof", "deviance": "Deviance", "r2": "R²"}  # the first that applies is shown


@dataclass(frozen=True)
class Template:
    """The fit that the others copy, and the answers with which its file was read."""

    document: Document
    options: ReadOptions

    def applied(self, path: Path, progress: Progress) -> Document | str:
        """Return a file's document, or why it has none."""
        try:
            if disk.is_document(path):
                return fitted_like(self.document, disk.load(path).table)
            table = read_table(path, self.options, progress)
            if len(table.usable_columns()) < 2:
                table = table.with_row_numbers()
            return fitted_like(self.document, DataTable.from_table(table, path.stem))
        except (TableError, DocumentError, SpecError) as error:
            return str(error)

    def fits(self, paths: Sequence[Path], cancel: CancelCheck) -> list[FileFit]:
        """Return the fits of as many of the first files as a short stretch allows; at least one."""
        fits, deadline = [], time.monotonic() + _STRETCH_SECONDS
        for path in paths:
            try:
                found = self.applied(path, lambda _: cancel())
                if isinstance(found, str):
                    fits.append(FileFit(path.name, found))
                else:
                    fits.append(file_fit(path.name, analyse(found, cancel=cancel)))
            except Cancelled:
                raise
            except Exception as error:  # one file must not stop the rest
                fits.append(
                    FileFit(path.name, f"Likeline failed unexpectedly ({type(error).__name__}: {error}).")
                )
            if time.monotonic() > deadline:
                break
        return fits


class BatchDialog(QDialog):
    file_wanted = Signal(Path)
    data_wanted = Signal(Document)

    def __init__(
        self, parent: QWidget, editor: Editor, banner: Banner, template: Template, paths: Sequence[Path]
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Many files")
        self.template, self._paths = template, sorted(paths, key=lambda path: natural_key(path.name))
        self.fits: list[FileFit] = []
        self.worker, self._saver = Worker(self), Saver(self, editor, banner)
        self._listing = False
        self.summary, self.remark = label(wrap=True), label(wrap=True, muted=True)
        self.bar = QProgressBar(textVisible=False, maximum=len(paths))
        self.bar.setAccessibleName("Progress")
        self.table = Listing("Estimates")
        self.table.setSelectionBehavior(Listing.SelectionBehavior.SelectRows)
        # Not the current row, which Qt moves to the first whenever the focus comes back.
        self.table.selectionModel().selectionChanged.connect(self._choose)
        self._cancel = button("Cancel", self._stop, "Stop here, and keep the fits so far.")
        self._resume = button("Fit the rest", self._go_on)
        self._uses = (
            button("Open as data", self._open, "Plot the estimates, to fit one of them against a condition."),
            button("Save as CSV…", self._save, "Write every digit, with the standard errors."),
        )
        close = button("Close", self.close)
        for one in (self._cancel, self._resume, *self._uses, close):
            one.setAutoDefault(False)
        progress = row(self.bar, self._cancel, self._resume)
        layout = column(
            self.summary, progress, self.table, self.remark, row(*self._uses, None, close), margin=12
        )
        self.setLayout(layout)
        self.resize(round(40 * editor.style.em), round(34 * editor.style.em))
        # Over the pages, so that the data plot stays in view.
        self.move(parent.geometry().bottomRight() - self.rect().bottomRight() * 1.05)
        self.finished.connect(self.worker.cancel)
        editor.closing.connect(self.worker.shut_down)
        self._go_on()

    def done(self, result: int) -> None:
        self.worker.shut_down()
        super().done(result)

    def _go_on(self) -> None:
        rest = self._paths[len(self.fits) :]
        if rest:
            self.worker.submit(partial(self.template.fits, rest), self._take)
        self._show(running=bool(rest))

    def _take(self, fits: list[FileFit]) -> None:
        self.fits += fits
        self._go_on()

    def _stop(self) -> None:
        self.worker.cancel()
        self._show(running=False)

    def _show(self, *, running: bool) -> None:
        done, total = len(self.fits), len(self._paths)
        failed = [place for place, one in enumerate(self.fits) if one.error]
        noted = sum(bool(one.notes) for one in self.fits)
        document, cells = self.template.document, self.template.options.cells
        like = f"like “{document.table.title}”" if document.table.title else "like the open plot"
        count = plural(total, "file") if done == total else f"{done:,} of {plural(total, 'file')}"
        self.summary.setText(
            f"{count} done, {like}"
            + f", from the cells {cells}" * bool(cells)
            + f"; {len(failed):,} with no fit" * bool(failed)
            + f"; {noted:,} with notes" * bool(noted)
            + ". Click a row to see its fit."
        )
        self.bar.setValue(done)
        self.bar.setVisible(done < total)
        self._cancel.setVisible(running)
        self._resume.setVisible(done < total and not running)
        for one in self._uses:
            one.setEnabled(not running and len(failed) < done)
        self._list(set(failed))

    def _list(self, failed: set[int]) -> None:
        fits, names = list(self.fits), estimate_names(self.fits)
        goodness = [key for key in _GOODNESS if any(key in one.statistics for one in fits)][:1]

        def cell(place: int, index: int) -> str:
            one = fits[place]
            rows = (one.estimates.get(name) for name in names)
            scores = (STATISTICS[key].written(one.statistics.get(key)) for key in goodness)
            numbers = [*(with_error(r.value, r.error) if r else "" for r in rows), *scores]
            if one.error:
                return {0: one.file, 1: "no fit", len(numbers) + 2: one.error}.get(index, "")
            return [one.file, *numbers, f"{one.statistics['n']:,}", " ".join(one.notes)][index]

        headings = ["File", *names, *map(_GOODNESS.__getitem__, goodness), "Points", "Notes"]
        current, self._listing = self._chosen(), True
        scrolled = self.table.verticalScrollBar().value()
        numeric = range(1, len(headings) - 1)
        self.table.list_rows(
            headings, len(fits), lambda place: place + 1, cell, numeric=numeric, muted=failed
        )
        self.table.selectRow(current)
        self.table.verticalScrollBar().setValue(scrolled)
        self._listing = False

    def _chosen(self) -> int:
        """Return the row that is selected, or −1 unless there is just one."""
        rows = self.table.selectionModel().selectedRows()
        return rows[0].row() if len(rows) == 1 else -1

    def _choose(self) -> None:
        if (place := self._chosen()) >= 0 and not self._listing:
            one = self.fits[place]
            self.remark.setText(one.error or " ".join(one.notes))
            self.file_wanted.emit(self._paths[place])

    def _open(self) -> None:
        self.data_wanted.emit(as_document(self.fits, f"Estimates from {plural(len(self.fits), 'file')}"))

    def _save(self) -> None:
        # The mark tells Excel that the file is UTF-8.
        content = batch_csv(self.fits).encode("utf-8-sig", "replace")
        self._saver.save_as("Estimates", "-estimates.csv", lambda: content)
