"""The shape of the data in a document file, and how its arrays are spelt."""

from typing import Literal, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from likeline.stats.base.dataset import Array, Indices
from likeline.tables.table import Kind, Question, SkippedLine

Scalar = TypeVar("Scalar", np.float64, np.int64)

MOST_READABLE = 2000
# Small enough that no step of encoding keeps other threads waiting.
PIECE = 1 << 16


class DocumentError(Exception):
    """A file that gives no document. The message is one line that names the cause."""


class StrictRecord(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Packed(StrictRecord):
    """A long array: pieces of little-endian, eight-byte values, each in base64."""

    packed: list[bytes]


Numbers = list[float | Literal["inf", "-inf"] | None] | Packed
Rows = list[int] | Packed
# Many texts come as a list of such objects, so that other threads can run between them.
Texts = dict[int, str] | list[msgspec.Raw]


class ColumnRecord(StrictRecord):
    name: str
    kind: Kind = "number"
    values: Numbers = []
    texts: Texts = {}
    question: Question | None = None
    edited_rows: Rows = []
    edited_values: Numbers = []


class DataRecord(StrictRecord):
    columns: list[ColumnRecord]
    lines: int | Rows = 1  # a single number is the first of consecutive lines
    added: int = 0
    removed: Rows = []
    excluded: Rows = []
    set_aside: Texts = {}
    skipped: tuple[SkippedLine, ...] = ()
    notes: tuple[str, ...] = ()
    title: str = ""
    credit: str = ""
    measured: bool = False


def readable(values: Array | Indices) -> list[float | str | None] | None:
    """A short array as a plain list, if that keeps every bit."""
    if len(values) > MOST_READABLE:
        return None
    missing = values[np.isnan(values)]
    if missing.tobytes() != np.full(len(missing), np.nan).tobytes():
        return None
    spelt = {np.inf: "inf", -np.inf: "-inf"}
    return [None if value != value else spelt.get(value, value) for value in values.tolist()]


def pieces(values: Array | Indices) -> list[memoryview]:
    ordered = np.ascontiguousarray(values, "<f8" if values.dtype.kind == "f" else "<i8")
    return [ordered[start : start + PIECE].data.cast("B") for start in range(0, len(ordered), PIECE)]


def merge(spelt: Texts) -> dict[int, str]:
    if isinstance(spelt, dict):
        return spelt
    texts: dict[int, str] = {}
    for batch in spelt:
        texts |= msgspec.json.decode(batch, type=dict[int, str])
    return texts


def unpack(spelt: Numbers | Rows, scalar: type[Scalar]) -> NDArray[Scalar]:
    """Raises ValueError or OverflowError for what is no such array."""
    if isinstance(spelt, Packed):
        ordered = np.frombuffer(bytearray().join(spelt.packed), np.dtype(scalar).newbyteorder("<"))
        return ordered.astype(scalar, copy=False)
    return np.array([np.nan if value is None else value for value in spelt], object).astype(scalar)
