"""A `.likeline` file: JSON that is exact to the last bit and checked in full when read."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from itertools import islice
from typing import Any, TypeVar

import msgspec
import numpy as np

from likeline.document.computed import recomputed
from likeline.document.document import Document, Variables, Viewport
from likeline.document.table import DataColumn, DataTable
from likeline.stats.base.failure import SpecError
from likeline.storage.migrations import VERSION, migrated
from likeline.storage.records import (
    ColumnRecord,
    DataRecord,
    DocumentError,
    Scene,
    Settings,
    Setup,
    StrictRecord,
    merge,
    pieces,
    readable,
    unpack,
)
from likeline.storage.validation import data_faults, unsound_fields

__all__ = ["VERSION", "DocumentError", "decode", "encode", "encode_chunks", "from_record", "to_record"]

_NAME = "likeline"
_FOREIGN = "This is not a Likeline document."
_UPDATE = "Update Likeline to open it."
_BATCH = 4096
Section = TypeVar("Section", Variables, Setup, Scene, Viewport)


class FileHeader(msgspec.Struct):
    """What a file says that it is. Read first, it tells a newer file from a damaged one."""

    format: Any = None
    version: Any = None


class _DocumentFile(StrictRecord):
    format: str
    version: int
    data: DataRecord
    variables: Any = msgspec.field(default_factory=dict)
    setup: Any = msgspec.field(default_factory=dict)
    scene: Any = msgspec.field(default_factory=dict)
    view: Any = msgspec.field(default_factory=dict)


def encode(document: Document) -> bytes:
    return b"".join(list(encode_chunks(document)))


def encode_chunks(document: Document, *, with_base: bool = True) -> Iterator[bytes]:
    """The file in short pieces. Without its base, it holds only what edits can change."""
    members = {
        "format": _NAME,
        "version": VERSION,
        **vars(_loadable(Settings.of(document), document.table)[0]),
        "data": _data(document.table, with_base),
    }
    yield from _object(members, 0)
    yield b"\n"


def decode(raw: bytes, base: DataTable | None = None) -> Document:
    """Return the document of a file in any format. One written without its base needs that back.

    Raises DocumentError.
    """
    raw = raw.removeprefix(BOM_UTF8)  # as Notepad leaves it
    try:
        _check_header(msgspec.json.decode(raw, type=FileHeader))
        file = msgspec.json.decode(raw, type=_DocumentFile)
        table = _read_data(file.data, base)
        saved = migrated({part.name: getattr(file, part.name) for part in fields(Settings)}, file.version)
        settings = Settings(
            _settings(saved["variables"], Variables),
            _settings(saved["setup"], Setup),
            _settings(saved["scene"], Scene),
            _settings(saved["view"], Viewport),
        )
    except (msgspec.DecodeError, ValueError, OverflowError, RecursionError) as error:
        raise (_damaged(str(error)) if _NAME.encode() in raw else DocumentError(_FOREIGN)) from error
    for fault in data_faults(table, settings.variables):
        raise _damaged(fault)
    for part, field in unsound_fields(settings, table):
        raise _damaged(f"{part}.{field} is not valid")
    try:
        return settings.document(recomputed(table, None))
    except SpecError as error:
        raise _damaged(str(error).removesuffix(".")) from error


def to_record(document: Document) -> dict[str, Any]:
    """The file's content as dicts, lists, strings and numbers, to embed in another JSON file."""
    return msgspec.json.decode(encode(document), type=dict[str, Any])


def from_record(record: Mapping[str, Any]) -> Document:
    """Raises DocumentError. Here `format` and `version` may be left out."""
    return decode(_json({"format": _NAME, "version": VERSION, **record}))


def unsaveable(document: Document) -> list[str]:
    """Return the names of the settings that a file cannot hold, and that are saved as their defaults."""
    return _loadable(Settings.of(document), document.table)[1]


def _printable(text: str) -> str:
    return "".join(mark if mark.isprintable() else " " for mark in text[:200])


def _damaged(cause: str) -> DocumentError:
    return DocumentError(f"The document is damaged: {_printable(cause)}.")


def _check_header(header: FileHeader) -> None:
    if header.format != _NAME:
        raise DocumentError(_FOREIGN)
    if type(header.version) is not int or header.version < 1:
        raise _damaged("it has no format number")
    if header.version > VERSION:
        raise DocumentError(f"A newer Likeline saved this document, in format {header.version}. {_UPDATE}")


def _settings(record: Any, kind: type[Section]) -> Section:
    settings = msgspec.convert(record, kind)
    for name in _unknown_keys(record, msgspec.to_builtins(settings)):
        raise DocumentError(
            f"The document has a setting “{_printable(name)}” that this version does not know. "
            f"Unless that is a typing mistake, a newer Likeline saved it. {_UPDATE}"
        )
    return settings


def _unknown_keys(given: Any, understood: Any) -> Iterator[str]:
    """msgspec passes over these in a dataclass, and a misspelt `noise` would then load as another model."""
    if isinstance(given, dict):
        for key, value in given.items():
            yield from _unknown_keys(value, understood[key]) if key in understood else [key]
    elif isinstance(given, list):
        for pair in zip(given, understood, strict=True):
            yield from _unknown_keys(*pair)


def _read_data(record: DataRecord, base: DataTable | None) -> DataTable:
    if not record.columns:
        raise ValueError("it has no columns")
    columns = tuple(map(_read_column, record.columns))
    if base is not None:
        pairs = zip(columns, base.columns, strict=True)
        columns = tuple(replace(column, base=kept.base, texts=kept.texts) for column, kept in pairs)
        lines = base.lines
    elif isinstance(record.lines, int):
        lines = np.arange(len(columns[0].base), dtype=np.int64) + record.lines
    else:
        lines = unpack(record.lines, np.int64)
    return DataTable(
        columns,
        lines,
        record.added,
        unpack(record.removed, np.int64),
        unpack(record.excluded, np.int64),
        merge(record.set_aside),
        record.skipped if base is None else base.skipped,
        record.notes,
        record.title,
        record.credit,
        record.measured,
        typed=record.typed,
    )


def _read_column(record: ColumnRecord) -> DataColumn:
    return DataColumn(
        record.name,
        unpack(record.values, np.float64),
        record.kind,
        merge(record.texts),
        record.question,
        unpack(record.edited_rows, np.int64),
        unpack(record.edited_values, np.float64),
        record.unit,
        record.formula,
        record.error_rule,
        record.errors,
        dict(record.decimals),
    )


def _loadable(saved: Settings, table: DataTable) -> tuple[Settings, list[str]]:
    """Return the settings with defaults for those that `decode` would refuse, and the names of those.

    A line at infinity must not cost the data.
    """
    reset = []
    for part in ("setup", "scene", "view"):
        settings = getattr(saved, part)
        kept = {}
        for field in fields(settings):
            try:
                alone = msgspec.json.decode(
                    _json({field.name: getattr(settings, field.name)}), type=type(settings)
                )
            except msgspec.DecodeError:
                reset.append(field.name)
                continue
            kept[field.name] = getattr(alone, field.name)
        saved = replace(saved, **{part: type(settings)(**kept)})
    for part, name in list(unsound_fields(saved, table)):
        settings = getattr(saved, part)
        saved = replace(saved, **{part: replace(settings, **{name: getattr(type(settings)(), name)})})
        reset.append(name)
    return saved, reset


def _data(data: DataTable, with_base: bool) -> Iterator[bytes]:
    members: dict[str, Any] = {
        "title": data.title,
        "credit": data.credit,
        "measured": data.measured,
        "typed": data.typed,
        "notes": data.notes,
        "added": data.added,
        "removed": _array(data.removed),
        "excluded": _array(data.excluded),
        "set_aside": _mapping(data.set_aside),
    }
    if with_base:
        first = int(data.lines[0]) if len(data.lines) else 1
        consecutive = (np.diff(data.lines) == 1).all()
        members["lines"] = first if consecutive else _array(data.lines)
        members["skipped"] = _joined(b"[", ([_json(line)] for line in data.skipped), b"]")
    members["columns"] = _joined(b"[", (_column(column, with_base) for column in data.columns), b"]")
    return _object(members, 1)


def _column(column: DataColumn, with_base: bool) -> Iterator[bytes]:
    members: dict[str, Any] = {"name": column.name, "kind": column.kind, "question": column.question}
    optional = {name: getattr(column, name) for name in ("unit", "formula", "error_rule", "errors")}
    members |= {name: value for name, value in optional.items() if value not in ("", None)}
    if column.decimals:
        members["decimals"] = list(column.decimals.items())
    if with_base:
        members |= {"values": _array(column.base), "texts": _mapping(column.texts)}
    members |= {"edited_rows": _array(column.edited_rows), "edited_values": _array(column.edited_values)}
    return _object(members, 2)


def _array(values: Any) -> Iterator[bytes]:
    if (plain := readable(values)) is not None:
        yield _json(plain)
    else:
        yield from _joined(b'{"packed":[', ([_json(piece)] for piece in pieces(values)), b"]}")


def _mapping(texts: Mapping[int, str]) -> Iterator[bytes]:
    items = iter(texts.items())
    batches = iter(lambda: {int(row): text for row, text in islice(items, _BATCH)}, {})
    if len(texts) <= _BATCH:
        return iter([_json(next(batches, {}))])
    return _joined(b"[", ([_json(batch)] for batch in batches), b"]")


def _object(members: Mapping[str, Any], depth: int) -> Iterator[bytes]:
    """One member a line. A value that is an iterator gives its own JSON."""

    def member(key: str, value: Any) -> Iterator[bytes]:
        yield f'\n{"  " * (depth + 1)}"{key}": '.encode()
        yield from value if isinstance(value, Iterator) else [_json(value)]

    return _joined(b"{", (member(*item) for item in members.items()), b"\n" + b"  " * depth + b"}")


def _joined(opening: bytes, parts: Iterable[Iterable[bytes]], closing: bytes) -> Iterator[bytes]:
    yield opening
    for index, part in enumerate(parts):
        if index:
            yield b","
        yield from part
    yield closing


def _json(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value, enc_hook=_from_numpy)
    except UnicodeEncodeError:  # a title made from a file name that is not valid Unicode
        plain = msgspec.to_builtins(value, enc_hook=_from_numpy)
        return json.dumps(plain, ensure_ascii=False).encode(errors="replace")


def _from_numpy(value: Any) -> Any:
    return value.tolist()
