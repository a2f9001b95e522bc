"""What a sheet says about its cells besides their values, which the workbook library leaves out."""

import io
import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from html import unescape
from typing import BinaryIO
from xml.etree import ElementTree

from likeline.tables import limits
from likeline.tables.table import CellRange

Place = tuple[int, int]  # a line from 1, and a column from 0

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_ODS_SIGNS = (b":visibility=", b":formula=", b"rows-spanned=", b'type="error"')
_ERROR = re.compile(r"#[A-Z/¡¿].*|Err:\d+")
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col) ([^>]*\bhidden="(?:1|true)"[^>]*)>')
_NO_VALUE = re.compile(
    rb"<(?:\w+:)?c ([^>]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*</[\w:]+>)"
    rb"\s*(<(?:\w+:)?v ?/>|<(?:\w+:)?v></[\w:]+>)?\s*</(?:\w+:)?c>"
)
_MERGED = re.compile(rb'mergeCell ref="(\w+:\w+)"')


@dataclass
class SheetMarks:
    hidden_lines: set[int] = field(default_factory=set)  # by hand or by a filter
    hidden_columns: set[int] = field(default_factory=set)
    merged: dict[Place, int] = field(default_factory=dict)  # the last line that each merged cell covers
    errors: dict[Place, str] = field(default_factory=dict)  # where a number is stored for an error
    uncomputed: set[Place] = field(default_factory=set)  # formulas with no stored value


def read_marks(file: BinaryIO, sheet: str, height: int) -> SheetMarks:
    """Return the marks of an xlsx, ods or xls sheet whose values end on line `height`."""
    file.seek(0)
    if not zipfile.is_zipfile(file):
        return _xls_marks(file, sheet)
    with zipfile.ZipFile(file) as archive:
        if "content.xml" in archive.namelist():
            return _ods_marks(archive.read("content.xml"), sheet, height)
        if "xl/workbook.xml" in archive.namelist():
            return _xlsx_marks(archive.read(_xlsx_part(archive, sheet)))
    return SheetMarks()


def _xlsx_part(archive: zipfile.ZipFile, sheet: str) -> str:
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{name}"))
        for name in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    entry = next(entry for entry in book.iterfind(".//{*}sheet") if entry.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return posixpath.normpath(posixpath.join("xl", target)).lstrip("/")


def _xlsx_marks(xml: bytes) -> SheetMarks:
    """Search the bytes, as parsing every cell would take several times as long as reading the values."""
    marks = SheetMarks()
    for tag, text in _HIDDEN.findall(xml) if b'hidden="1' in xml or b'hidden="t' in xml else ():
        given = _attributes(text)
        if tag == b"col":
            marks.hidden_columns.update(
                range(int(given["min"]) - 1, min(int(given["max"]), limits.MAX_COLUMNS))
            )
        elif "r" in given:
            marks.hidden_lines.add(int(given["r"]))
    for text, empty in _NO_VALUE.findall(xml) if re.search(rb"[<:]f[ >]", xml) else ():
        given = _attributes(text)
        if "r" in given and not (empty and given.get("t") == "str"):  # a formula may give empty text
            cell = CellRange.parse(f"{given['r']}:{given['r']}")
            marks.uncomputed.add((cell.first_line, cell.first_column))
    for cells in (CellRange.parse(text.decode()) for text in _MERGED.findall(xml)):
        marks.merged[cells.first_line, cells.first_column] = cells.last_line or cells.first_line
    return marks


def _attributes(text: bytes) -> dict[str, str]:
    return {name: unescape(value) for name, value in re.findall(r'(\w+)="(.*?)"', text.decode())}


def _ods_marks(xml: bytes, sheet: str, height: int) -> SheetMarks:
    marks = SheetMarks()
    if not any(sign in xml for sign in _ODS_SIGNS):
        return marks
    tables = ElementTree.fromstring(xml).iter(f"{_TABLE}table")
    table = next(table for table in tables if table.get(f"{_TABLE}name") == sheet)

    def repeats(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_TABLE}number-{what}", 1))

    column = 0
    for element in table.iter(f"{_TABLE}table-column"):
        start, column = column, column + repeats(element, "columns-repeated")
        if element.get(f"{_TABLE}visibility", "visible") != "visible":
            marks.hidden_columns.update(range(start, min(column, limits.MAX_COLUMNS)))
    line = 1
    for row in table.iter(f"{_TABLE}table-row"):
        lines = range(line, min(line + repeats(row, "rows-repeated"), max(height, line) + 1))
        line, column = line + repeats(row, "rows-repeated"), 0
        if row.get(f"{_TABLE}visibility", "visible") != "visible":
            marks.hidden_lines.update(lines)
        for cell in row:
            start, column = column, column + repeats(cell, "columns-repeated")
            places = (
                (one, other) for one in lines for other in range(start, min(column, limits.MAX_COLUMNS))
            )
            is_formula, text = f"{_TABLE}formula" in cell.attrib, "".join(cell.itertext()).strip()
            if cell.get(f"{_CALC}value-type") == "error" or (is_formula and _ERROR.fullmatch(text)):
                marks.errors |= dict.fromkeys(places, text if _ERROR.fullmatch(text) else "#N/A")
            elif (
                is_formula
                and not len(cell)
                and not any(k.startswith(_OFFICE) and k.endswith("value") for k in cell.attrib)
            ):
                marks.uncomputed.update(places)
            if (span := repeats(cell, "rows-spanned")) > 1:
                marks.merged[lines.start, start] = lines.start + span - 1
    return marks


def _xls_marks(file: BinaryIO, name: str) -> SheetMarks:
    import xlrd

    file.seek(0)
    book = xlrd.open_workbook(
        file_contents=file.read(),
        formatting_info=True,
        on_demand=True,
        ignore_workbook_corruption=True,
        logfile=io.StringIO(),
    )
    sheet = book.sheet_by_name(name)
    return SheetMarks(
        {row + 1 for row, about in sheet.rowinfo_map.items() if about.hidden},
        {column for column, about in sheet.colinfo_map.items() if about.hidden},
        {(top + 1, left): bottom for top, bottom, left, _ in sheet.merged_cells},
    )
