"""The manual and the glossary, offline: the pages of docs/, which are installed with the program."""

import re
from collections.abc import Iterator
from importlib.resources import files

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from likeline.ui.widgets.layouts import column, named, row, shared

_FIRST = (
    "window",
    "teaching",
    "your-work",
    "tables",
    "preparing",
    "curves",
    "assumptions",
    "statistics",
    "lessons",
    "writing-lessons",
    "exports",
)
_LAST = ("command", "python", "glossary")
_FOR_MAINTAINERS = ("architecture", "performance", "releasing")


def pages() -> dict[str, str]:
    """Return each page's Markdown by its name, in reading order."""
    found = {
        file.name.removesuffix(".md"): file.read_text(encoding="utf-8")
        for file in files("likeline.manual").iterdir()
        if file.name.endswith(".md")
    }
    middle = sorted(found.keys() - {*_FIRST, *_LAST, *_FOR_MAINTAINERS})
    return {name: found[name] for name in (*_FIRST, *middle, *_LAST, *_FOR_MAINTAINERS) if name in found}


def anchor_of(heading: str) -> str:
    """Return the name by which a link reaches this heading, as GitHub spells it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


class _ManualText(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> QImage | None:
        """Return one of the manual's own pictures, at the width of the text."""
        file = files("likeline.manual") / "images" / QUrl(name).fileName()
        if not file.is_file():
            return None
        ratio = self.devicePixelRatioF()
        width = round((self.viewport().width() - 60) * ratio)
        picture = QImage.fromData(file.read_bytes())
        if picture.width() > width > 0:
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(ratio)
        return picture


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("manual")
        self.setWindowTitle("Likeline manual")
        self._pages, self.page = pages(), ""
        self._listed = [name for name in self._pages if name not in _FOR_MAINTAINERS]
        self.search = named(QLineEdit(placeholderText="Search"), "Search the manual")
        self.contents = named(QListWidget(), "Pages of the manual")
        self.contents.setWordWrap(True)
        self.contents.setSpacing(2)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.addItems(
            [self._pages[name].partition("\n")[0].lstrip("# ").replace("`", "") for name in self._listed]
        )
        self.text = named(_ManualText(openLinks=False), "The page", "manualText")
        self.setLayout(shared(row(column(self.search, self.contents), self.text, margin=8), 1, 3))
        self.resize(self.screen().availableSize().boundedTo(parent.size()) * 0.85)
        self.contents.currentRowChanged.connect(self._choose)
        self.text.anchorClicked.connect(self._follow)
        self.search.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)

    def open_at(self, place: str) -> None:
        """Show the manual at “page#heading”."""
        self.show()
        self.raise_()
        self.activateWindow()
        name, _, anchor = place.partition("#")
        self._load(name)
        headings = (block for block in _blocks(self.text.document()) if block.blockFormat().headingLevel())
        found = next((block for block in headings if anchor_of(block.text()) == anchor), None)
        # Coming up from the end leaves the heading at the top, rather than at the bottom.
        self.text.moveCursor(QTextCursor.MoveOperation.End)
        self.text.setTextCursor(QTextCursor(found or self.text.document().begin()))
        self.text.setFocus()

    def _load(self, name: str) -> None:
        if name == self.page:
            return
        self.page = name
        self.contents.setCurrentRow(self._listed.index(name) if name in self._listed else -1)
        self.text.setMarkdown(self._pages[name])
        document, em = self.text.document(), self.fontMetrics().height()
        document.setDocumentMargin(em)
        for block in _blocks(document):
            cursor, look = QTextCursor(block), block.blockFormat()
            if look.headingLevel():
                look.setTopMargin(1.2 * em * bool(block.blockNumber()))
                look.setBottomMargin(0.4 * em)
                cursor.setBlockFormat(look)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                lines = frame.format()
                lines.setBorderCollapse(True)
                lines.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                lines.setBorderBrush(self.palette().mid())
                lines.setCellPadding(0.3 * em)
                frame.setFormat(lines)

    def _choose(self, place: int) -> None:
        if place >= 0:
            self._load(self._listed[place])

    def _follow(self, link: QUrl) -> None:
        name = link.path().removesuffix(".md") or self.page
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        elif name in self._pages:
            self.open_at(f"{name}#{link.fragment()}")

    def _find_next(self) -> None:
        """Go to the next match, on this page or a later one, and round again."""
        wanted = self.search.text().strip()
        if not wanted or self.text.find(wanted):
            return
        after = self._listed.index(self.page) + 1 if self.page in self._listed else 0
        for name in self._listed[after:] + self._listed[:after]:
            if wanted.lower() in self._pages[name].lower():
                self._load(name)
                self.text.moveCursor(QTextCursor.MoveOperation.Start)
                if self.text.find(wanted):
                    return
        self.search.selectAll()
