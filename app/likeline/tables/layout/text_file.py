"""A text file as chunks of whole lines in UTF-8."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from likeline.tables import limits
from likeline.tables.table import TableError

CHUNK_BYTES = 1 << 21
QUOTED_LINES = 200  # a quoted cell that runs on for longer is a stray quotation mark

_MARKUP = re.compile(rb"\s*<(?:\?xml|!doctype|html|table)\b", re.IGNORECASE)
_COMPRESSED = (b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")


@dataclass(frozen=True)
class Chunk:
    data: memoryview
    first_line: int
    line_count: int


def read_chunks(
    file: BinaryIO, size: int, encoding: str | None, on_read: Callable[[int], None]
) -> tuple[list[Chunk], str]:
    """The chunks and the encoding that they were read in."""
    decoder = _Decoder(encoding)

    def parts() -> Iterator[bytes]:
        done = 0
        while part := file.read(CHUNK_BYTES):
            part += file.readline(CHUNK_BYTES)
            done += len(part)
            limits.require_within(done, limits.MAX_FILE_BYTES, "bytes")
            on_read(done)
            yield decoder.to_utf8(part)

    chunks: list[Chunk] = []
    line = 1
    room = np.empty(size, np.uint8).data  # one allocation costs far fewer page faults than one a chunk
    for data in _whole_lines(parts()):
        if not chunks:
            data = data.removeprefix(codecs.BOM_UTF8)
            _refuse_other_formats(data)
        if b"\0" in data or b"\x1a" in data:  # loggers pad their files, and DOS marked the end
            data = data.translate(None, b"\0\x1a")
        _refuse_long_lines(data)
        kept = memoryview(data)
        if len(data) <= len(room):
            kept, room = room[: len(data)], room[len(data) :]
            kept[:] = data
        chunks.append(Chunk(kept, line, _count_lines(data)))
        line += chunks[-1].line_count
        limits.require_within(line - 2, limits.MAX_ROWS, "rows")
    return chunks, decoder.encoding or "utf-8"


class _Decoder:
    """ASCII passes through, so that the first other byte decides the encoding however late it comes."""

    def __init__(self, encoding: str | None) -> None:
        self.encoding = encoding
        self._decoder: codecs.IncrementalDecoder | None = None

    def to_utf8(self, part: bytes) -> bytes:
        if self.encoding is None and part.isascii() and b"\0" not in part[:2]:
            return part
        self.encoding = self.encoding or _detect(part)
        try:
            if self._decoder is None:
                "".encode(self.encoding)  # refuses codecs that are not for text, such as zip
                self._decoder = codecs.getincrementaldecoder(self.encoding)()
            return self._decoder.decode(part).encode()
        except UnicodeError as error:
            raise TableError(f"The file is not {self.encoding} text. Choose another encoding.") from error
        except (LookupError, ValueError) as error:
            raise TableError(f"There is no text encoding named “{self.encoding}”.") from error


def _detect(part: bytes) -> str:
    from charset_normalizer import from_bytes

    wide = ["utf_16_le" if part[0] else "utf_16_be"] if b"\0" in part[:2] else []
    order = ["utf_16", *wide, "utf_8", "cp1252"]
    if wide or part[:2] in (codecs.BOM_LE, codecs.BOM_BE):
        part = part[: min(64, len(part) // 2 * 2)]
    else:
        _refuse_other_formats(part)
        lines = part[: max(part.rfind(b"\n"), part.rfind(b"\r"))]
        part = part if lines.isascii() else lines  # it may stop inside a character
    # Tables are mostly symbols, which its ranking takes for garble: so it only says what decodes.
    matches = from_bytes(
        part,
        cp_isolation=order[1:2] if wide else order,
        threshold=np.inf,
        preemptive_behaviour=False,
    )
    names = [name for name in order for match in matches if name in match.could_be_from_charset]
    if not names:
        raise TableError("The file is not UTF-8, UTF-16 or Western European text. Choose its encoding.")
    return names[0].replace("_", "-")


def _whole_lines(parts: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for part in parts:
        data = rest + part
        end = _last_record_end(data)
        if end:
            yield data[:end]
        rest = data[end:]
        if len(rest) > limits.MAX_LINE_BYTES:
            _refuse_other_formats(rest)
            _refuse_long_lines(rest)
    if rest:
        yield rest


def _last_record_end(data: bytes) -> int:
    """The last line end that is not inside a quoted cell, or between CR and LF."""
    last = end = (data.rfind(b"\n") + 1) or (data.rfind(b"\r", 0, -1) + 1)
    quotes = _count(data[:end], b'"')
    for _ in range(QUOTED_LINES):
        if quotes % 2 == 0:
            return end or last
        start = data.rfind(data[last - 1 : last], 0, end - 1) + 1
        quotes -= data.count(b'"', start, end)
        end = start
    return last


def _count(data: bytes, byte: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(byte))) if byte in data else 0


def _count_lines(data: bytes) -> int:
    count = _count(data, b"\n") + (not data.endswith(b"\n"))
    if b"\r" in data:
        codes = np.frombuffer(data, np.uint8)
        count += int(np.count_nonzero((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))))
    return count


def _refuse_long_lines(data: bytes) -> None:
    step = limits.MAX_LINE_BYTES // 2  # a line of twice this covers one of the stretches whole
    for start in range(0, len(data) - step + 1, step):
        if data.find(b"\n", start, start + step) < 0 and data.find(b"\r", start, start + step) < 0:
            longest = max(map(len, data.splitlines()))
            limits.require_within(longest, limits.MAX_LINE_BYTES, "bytes in a line")


def _refuse_other_formats(data: bytes) -> None:
    head = data[:4096].rstrip(b"\0")
    if _MARKUP.match(head):  # some sites save a web page as .xls
        raise TableError(
            "The file is a web page or XML. Open it in a spreadsheet and save it as xlsx or CSV."
        )
    if head.startswith(_COMPRESSED):
        raise TableError("The file is compressed. Unpack it, and open the table inside.")
    if head.startswith(b"%PDF") or 50 * len(_CONTROL.findall(head)) > max(len(head), 50):
        raise TableError("The file is binary, not a text table or a workbook (xlsx, xls or ods).")
