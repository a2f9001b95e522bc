"""Sending pages to a printer."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QDialog, QWidget

from likeline.text.escaping import one_line
from likeline.ui.export.formats import Drawing, paint_sheet


def ask_and_print(
    parent: QWidget,
    pages: Callable[[], AbstractContextManager[list[Drawing]]],
    failed: Callable[[str], object],
) -> None:
    """Ask which printer, then make the pages and print them."""
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    dialog = QPrintDialog(printer, parent)
    dialog.setOption(QPrintDialog.PrintDialogOption.PrintPageRange, False)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def finished(accepted: int) -> None:
        if accepted:
            with pages() as made:
                if not print_pages(made, printer):
                    failed("Nothing was printed: the printer or the file could not be opened.")

    dialog.finished.connect(finished)
    QDialog.open(dialog)  # its own `open` insists on a receiver


def print_pages(pages: Sequence[Drawing], printer: QPrinter) -> bool:
    """Print each at its true size, centred, or smaller if the paper is. Return whether printing began."""
    printer.setDocName(one_line(pages[0].title))
    printer.setFullPage(True)
    with QPainter() as painter:
        if not painter.begin(printer):
            return False
        dpi = printer.resolution()
        paper = QSizeF(printer.pageLayout().fullRectPixels(dpi).size())
        for page in pages:
            if page is not pages[0]:
                printer.newPage()
            size = page.size.inches * dpi
            size *= min(paper.width() / size.width(), paper.height() / size.height(), 1.0)
            painter.resetTransform()
            painter.translate((paper.width() - size.width()) / 2, (paper.height() - size.height()) / 2)
            paint_sheet(page, painter, size.width())
    return True
