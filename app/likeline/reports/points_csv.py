"""Every row of the table with its share of the fit, as CSV."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.document.table import DataColumn
from likeline.reports.options import point_values
from likeline.stats.base.dataset import Array, Indices
from likeline.stats.inference import diagnostics
from likeline.text.escaping import csv_cell

# Small enough that other threads are never kept waiting.
CELLS_A_PIECE = 50_000
_MILLISECONDS_A_DAY = 86_400_000
_LAST_DAY = 2_932_896  # 9999-12-31
_FIRST_DAY = -719_162  # 0001-01-01
_TITLES = {
    "log_density": "term of log-likelihood",
    "cooks_distance": "Cook's distance",
    "studentized": "studentised residual",
}


def number_cells(values: Array | Indices) -> list[str]:
    """The shortest text that reads back as each number; blank where it is not finite."""
    return msgspec.json.encode(values.tolist())[1:-1].decode().replace("null", "").split(",")


def csv_lines(columns: Sequence[Sequence[str]]) -> bytes:
    return ("\n".join(map(",".join, zip(*columns, strict=True))) + "\n").encode()


def points_csv(analysis: Analysis) -> Iterator[bytes]:
    """In pieces of UTF-8, behind the byte-order mark that spreadsheets need. Fitted columns come first."""
    data, points = analysis.document.table, analysis.points
    chosen = dict.fromkeys(analysis.document.variables.columns)
    columns = [data.columns[index] for index in {**chosen, **dict.fromkeys(range(len(data.columns)))}]
    results = _results(analysis)
    titles = ["row", *(column.name for column in columns), *(title for title, _ in results), "status"]
    yield "\ufeff".encode() + csv_lines([[csv_cell(title)] for title in _distinct(titles, len(columns))])
    every_row, step = data.rows(), max(CELLS_A_PIECE // len(titles), 1)
    lines = data.lines_of(every_row)
    values = [column.values(data.size) for column in columns]
    place, altered = np.full(data.size, -1), np.zeros(data.size, bool)
    place[points.rows], altered[points.altered] = np.arange(len(points.rows)), True
    used = "fitted" if analysis.fit else "no fit"
    for start in range(0, len(every_row), step):
        analysis.cancel()
        rows = every_row[start : start + step]
        at = place[rows]
        status = np.where(altered[rows], "altered", used).tolist()
        for index in np.flatnonzero(at < 0).tolist():
            row = int(rows[index])
            status[index] = csv_cell(
                f"{'altered; ' if altered[row] else ''}left out: {points.why_left_out(row)}"
            )
        yield csv_lines(
            [
                number_cells(lines[start : start + step]),
                *(_cells(column, cells[rows], rows) for column, cells in zip(columns, values, strict=True)),
                *(number_cells(np.where(at < 0, np.nan, result[at])) for _, result in results),
                status,
            ]
        )


def _results(analysis: Analysis) -> list[tuple[str, Array]]:
    """Each has one value for each fitted point."""
    fit, variables = analysis.fit, analysis.document.variables
    if fit is None or not fit.n:
        return []
    sample, results = fit.data, list[tuple[str, Array]]()
    if variables.x_transform != "none":
        results += zip(sample.x_names, sample.predictors, strict=False)
    if variables.y_transform != "none" or variables.trials is not None:
        results.append((sample.y_name, sample.y))
    for key, values in point_values(fit, analysis.cancel).items():
        results.append((_TITLES.get(key, key), values))
        if key == "residual":
            results.append(("square", values**2))
            if fit.problem.generalised_squares:
                results.append(("weighted square", diagnostics.terms(fit, fit.best, fit.scale).square))
            elif sample.y_error is not None:
                results.append(("weighted square", (values / sample.y_error) ** 2))
    return results


def _distinct(titles: list[str], own: int) -> list[str]:
    """The table's own columns, which follow the first title, keep their names."""
    names = set(titles[1 : own + 1])
    return [
        f"{title} (Likeline)" if title in names and not 1 <= index <= own else title
        for index, title in enumerate(titles)
    ]


def _cells(column: DataColumn, values: Array, rows: Indices) -> list[str]:
    cells = number_cells(values)
    if column.kind == "date":
        dated = np.flatnonzero((values >= _FIRST_DAY) & (values < _LAST_DAY + 1))
        moments = np.rint(values[dated] * _MILLISECONDS_A_DAY).astype("datetime64[ms]")
        for index, text in zip(dated.tolist(), np.datetime_as_string(moments).tolist(), strict=True):
            cells[index] = text.removesuffix(".000").removesuffix("T00:00:00").replace("T", " ")
    for index in np.flatnonzero(~np.isfinite(values)).tolist():
        cells[index] = csv_cell(
            column.text(int(rows[index])) if np.isnan(values[index]) else str(values[index])
        )
    return cells
