"""The document's table as Qt sees it. A place counts the rows on show; a row keeps its number for life."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor

from likeline.analysis.analysis import Analysis, same_axes
from likeline.document import edits
from likeline.document.column_edits import definition
from likeline.document.table import DataColumn, as_rows, position
from likeline.document.transforms import TRANSFORMS
from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Indices
from likeline.tables.cells.typed import TypedValueError, read_typed
from likeline.text.escaping import one_line
from likeline.text.numbers import digits_to_resolve, number
from likeline.ui.pages.table import fit_columns
from likeline.ui.plots.data.losses import subject_colour
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import tooltip
from likeline.ui.widgets.listing import (
    LEFT,
    RIGHT,
    ROOT,
    Index,
    Role,
    cell_text,
    roles_of,
    sampled,
    value_text,
)
from likeline.ui.widgets.number_box import decimal_mark, not_taken

_PAGE = 48  # rows whose terms are computed together
_SHORT = 9  # a number of up to this many characters is never rounded
_SHORT_WHOLE = 16
_TRAILING_ZEROS = re.compile(r"[-−+]?\d*[.,](\d{0,14}0)")  # they say how precisely a value was measured


@dataclass(frozen=True)
class ColumnLayout:
    """The data's columns in their order, then each point's terms in the fit."""

    columns: int = 0
    transformed: bool = False
    squares_only: bool = False

    @cached_property
    def terms(self) -> range:
        return range(
            fit_columns.TRANSFORMED if self.transformed else fit_columns.FITTED,
            fit_columns.TERM if self.squares_only else len(fit_columns.NAMES),
        )

    @cached_property
    def count(self) -> int:
        return self.columns + len(self.terms)

    def column(self, section: int) -> int | None:
        return section if section < self.columns else None

    def term(self, section: int) -> int | None:
        return self.terms[section - self.columns] if self.columns <= section < self.count else None

    def term_section(self, term: int) -> int:
        return self.columns + term - self.terms.start


class TableModel(QAbstractTableModel):
    """One more row than the data has: typing in it adds a point."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.document = editor.document
        self.analysis: Analysis | None = None  # None while it lags behind another table
        self.layout, self.count = ColumnLayout(), 0
        self._gaps = self._removed = as_rows([])
        self._page: dict[int, list[float]] = {}
        self._digits: dict[int, int] = {}
        self._heading_sources: object = None

    def follow(self, analysis: Analysis) -> bool:
        """Catch up with the editor. True if the headings have changed."""
        before, document = self.document, self._editor.document
        data = document.table
        variables = document.variables
        layout = ColumnLayout(len(data.columns), variables.y_transform != "none", document.squares_only)
        count = data.size - len(data.removed)
        is_new = data.lines is not before.table.lines or layout != self.layout
        if is_new:
            self.beginResetModel()
        elif count > self.count:
            self.beginInsertRows(ROOT, self.count + 1, count)
        elif count < self.count:
            self.beginRemoveRows(ROOT, count + 1, self.count)
        grown = count - self.count
        self.document, self.layout, self.count, self._page = document, layout, count, {}
        self.analysis = analysis if same_axes(analysis.document, document) else None
        if data.removed is not self._removed:
            self._removed, self._gaps = data.removed, data.removed - np.arange(len(data.removed))
        computed = [self.heading(section) for section in range(layout.columns, layout.count)]
        sources = computed, variables, [(column.name, column.formula) for column in data.columns]
        is_renamed, self._heading_sources = sources != self._heading_sources, sources
        if is_new:
            self._digits = {}
            self.endResetModel()
        elif grown:
            (self.endInsertRows if grown > 0 else self.endRemoveRows)()
        return is_new or is_renamed

    # Places and rows

    def rows(self, first: int, last: int) -> Indices:
        """The rows at these places, both included, as far as there are any."""
        places = np.arange(first, min(last + 1, self.count))
        return places + self._gaps.searchsorted(places, "right") if len(self._gaps) else places

    def row(self, place: int) -> int | None:
        return place + int(self._gaps.searchsorted(place, "right")) if 0 <= place < self.count else None

    def place(self, row: int) -> int:
        return row - int(self._removed.searchsorted(row))

    # Cells

    def column(self, section: int) -> DataColumn | None:
        index = self.layout.column(section)
        return None if index is None else self.document.table.columns[index]

    def shown_text(self, section: int, row: int, *, brief: bool = False) -> str:
        """`brief` rounds a computed value further, for a narrow column."""
        if (term := self.layout.term(section)) is not None:
            return self._term_text(term, self._terms(row)[term], brief)
        column = self.column(section)
        assert column
        text, value = cell_text(column, row), column.value(row)
        if column.kind != "number" or column.question or not math.isfinite(value):
            return text
        if row not in column.decimals and len(text) > (_SHORT_WHOLE if value.is_integer() else _SHORT):
            text = f"{value:.{self._digits_of(section)}g}"
        return text.replace("-", "−")

    def _term_text(self, term: int, value: float, brief: bool) -> str:
        if math.isnan(value):
            return ""
        if term > fit_columns.FITTED:
            return number(value, 2 if brief else 4)
        variables = self.document.variables
        y = self.document.table.columns[variables.y]
        if y.kind == "date" and variables.y_transform == "none":
            return value_text(y, round(value * 86400) / 86400)
        return number(value, self._digits_of(variables.y) - 2)

    def _digits_of(self, section: int) -> int:
        """Enough to tell a column's rows apart, even far from zero."""
        if section not in self._digits and (column := self.column(section)):
            values = column.base[sampled(len(column.base))]
            known = values[np.isfinite(values)].tolist() or [0.0]
            step = (max(known) - min(known)) / max(1e4, 100 * self.count)
            self._digits[section] = digits_to_resolve(max(map(abs, known)), step, 6)
        return self._digits[section]

    def _terms(self, row: int) -> list[float]:
        if self.analysis is None:
            return [math.nan] * len(fit_columns.NAMES)
        if row not in self._page:
            rows = self.rows(first := self.place(row), first + _PAGE)
            found = fit_columns.terms(self.analysis, rows, self._editor.selection.hovered)
            self._page = dict(zip(rows.tolist(), found.tolist(), strict=True))
        return self._page[row]

    def why_left_out(self, row: int) -> str:
        if self.analysis is None or position(self.analysis.points.dropped, row) is None:
            return ""
        return f"Left out: {one_line(self.analysis.points.why_left_out(row))}"

    def alteration(self, section: int, row: int) -> str:
        """How a measurement differs from its file."""
        column = self.column(section)
        if not (column and self.document.table.measured and position(column.edited_rows, row) is not None):
            return ""
        if column.is_computed:
            return ""
        if row >= len(column.base):
            return "Added by hand"
        was = value_text(column, float(column.base[row])) or column.texts.get(row, "")
        return "" if was == cell_text(column, row) else f"Changed by hand from {was or 'a blank'}"

    def heading(self, section: int) -> tuple[str, str]:
        """Its text and its colour."""
        style, index, variables = self._editor.style, self.layout.column(section), self.document.variables
        columns = self.document.table.columns
        if index is not None:
            roles, name = ", ".join(roles_of(variables).get(index, [])), one_line(columns[index].name)
            below = f"as {roles.replace('error bar', '±')}" if roles and roles != name.lower() else ""
            below = below or "calc." * columns[index].is_computed
            return f"{name}\n{below}", style.foreground if roles else style.muted
        term, analysis = self.layout.term(section), self.analysis
        assert term is not None
        y = TRANSFORMS[variables.y_transform].name("y")
        if term == fit_columns.TRANSFORMED:
            return f"{y}\n", style.foreground
        if not (analysis and analysis.subject):
            return f"{fit_columns.NAMES[term]}\n", style.muted
        below = {
            fit_columns.FITTED: "my line" if analysis.my_line else "best fit",
            fit_columns.RESIDUAL: f"{y} − ŷ",
            fit_columns.SQUARE: fit_columns.square_formula(analysis, y),
            fit_columns.TERM: "log prob." if analysis.noise.discrete else "log density",
        }[term]
        colour = style.likelihood if term == fit_columns.TERM else subject_colour(analysis, style)
        return f"{fit_columns.NAMES[term]}\n{below}", style.legible(colour)

    # What Qt asks

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.count + 1

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.layout.count if self.layout.columns else 0

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsEditable if self.takes_values(index.column()) else flags

    def takes_values(self, section: int) -> bool:
        column = self.column(section) if section >= 0 else None
        return column is not None and column.kind != "text" and not (column.question or column.is_computed)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, section = self.row(index.row()), index.column()
        if role == Role.TextAlignmentRole:
            return RIGHT
        if row is None:
            return "Type here to add a row" if role == Role.AccessibleTextRole else None
        if role == Role.DisplayRole:
            return self.shown_text(section, row)
        column = self.column(section)
        if role == Role.EditRole and column:
            return cell_text(column, row)
        if role in (Role.ToolTipRole, Role.AccessibleDescriptionRole):
            exact = cell_text(column, row) if column else ""
            doubt = column.question.text if column and column.question else ""
            text = " · ".join(
                filter(None, [doubt or exact, self.alteration(section, row), self.why_left_out(row)])
            )
            return tooltip(text) if text and role == Role.ToolTipRole else text
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        editor, text, row = self._editor, str(value).strip(), self.row(index.row())
        column, at = self.column(index.column()), self.layout.column(index.column())
        if column is None or at is None or text == ("" if row is None else cell_text(column, row)):
            return False
        try:
            # The table shows points, so a typed point is a decimal mark in every locale.
            typed = read_typed(text, column.kind, decimal_mark().strip(".") + ".") if text else math.nan
        except TypedValueError as cause:
            editor.said.emit(not_taken(text, cause))
            return False
        if not editor.may_edit(in_table=True):
            return False
        document = editor.document
        if row is None:
            row, document = document.table.size, edits.add_rows(document, 1)
        document = edits.with_cells(document, as_rows([row]), {at: np.array([typed])})
        columns = list(document.table.columns)
        if (
            column.kind == "number"
            and (zeros := _TRAILING_ZEROS.fullmatch(text))
            and typed == float(text.replace(",", ".").replace("−", "-"))
        ):
            columns[at] = replace(columns[at], decimals={**columns[at].decimals, row: len(zeros[1])})
        editor.apply("Edit a cell", edits.with_table(document, columns=tuple(columns), typed=True))
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role != Role.DisplayRole:
                return None
            row = self.row(section)
            return "+" if row is None else str(self.document.table.line_of(row))
        if not 0 <= section < self.columnCount():
            return None
        (text, colour), column = self.heading(section), self.column(section)
        if role == Role.ToolTipRole:
            if (term := self.layout.term(section)) is not None:
                return tooltip(fit_columns.MEANINGS[term])
            if column and column.is_computed:
                return tooltip(f"{definition(self.document.table.columns, section)} (double-click to change)")
            return column and tooltip(f"{column.name} (double-click to rename)")
        if role == Role.ForegroundRole:
            return QColor(colour)
        if role == Role.TextAlignmentRole:
            return LEFT if column and column.kind != "number" else RIGHT
        return text if role == Role.DisplayRole else None
