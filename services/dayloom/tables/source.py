"""A file as text, whatever saved it."""

import io
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, AnyStr

from charset_normalizer import from_bytes

from dayloom.errors import InputError
from dayloom.limits import MEGABYTE, check_limit
from dayloom.tables import unpacking

BLOCK = 8 * MEGABYTE
MAX_LINE = 64 * MEGABYTE
MAX_WHOLE = 256 * MEGABYTE  # For what cannot be read a block at a time.
EMPTY_ROW = ' \t,;|"'  # What an empty row may be written with.
_HEAD = 64 * 1024
_LONGEST_HEAD = MEGABYTE
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # Zip, as in .xlsx; and .xls.
# With more code pages to choose from, the library takes some Western files for East Asian ones.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]


class Source:
    """One input file: plain, gzipped, or the only file in a tar."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._member: tarfile.TarInfo | None = None

    def __str__(self) -> str:
        return str(self.path)

    @property
    def is_parquet(self) -> bool:
        return self.magic.startswith(b"PAR1")

    @property
    def is_database(self) -> bool:
        return self.magic == b"SQLite format 3\0"

    @property
    def is_workbook(self) -> bool:
        return self.magic.startswith(_WORKBOOK_MAGIC)

    @cached_property
    def is_packed(self) -> bool:
        """Whether its content differs from the bytes on disk."""
        with self._errors(), self.path.open("rb") as stream:
            return unpacking.is_gzip(stream) or unpacking.is_tar(stream)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with self._errors(), ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
            if unpacking.is_gzip(stream):
                stream = stack.enter_context(unpacking.gunzipped(stream, str(self)))
            if unpacking.is_tar(stream):
                self._member = self._member or unpacking.only_member(stream, str(self))
                stream = stack.enter_context(unpacking.open_member(stream, self._member))
            yield stream

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, zlib.error, tarfile.TarError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{self} cannot be read: {cause}") from error
        except UnicodeError as error:
            raise InputError(f"{self} mixes text encodings; save it as UTF-8") from error

    def whole(self) -> bytes:
        """All of its content, for a format that cannot be read a block at a time."""
        with self.binary() as stream:
            return b"".join(self._within_limit(iter(lambda: stream.read(BLOCK), b"")))

    def whole_text(self) -> str:
        with self.text() as stream:
            return "".join(self._within_limit(iter(lambda: stream.read(BLOCK), "")))

    def _within_limit(self, blocks: Iterator[AnyStr]) -> Iterator[AnyStr]:
        advice = "split it, or save it as CSV, JSON Lines or plain Parquet"
        size = 0
        for block in blocks:
            size += len(block)
            check_limit(str(self), size, most=MAX_WHOLE, unit="bytes", advice=advice)
            yield block

    @cached_property
    def magic(self) -> bytes:
        """The first bytes, which tell one kind of binary file from another."""
        with self.binary() as stream:
            return stream.read(16)

    @cached_property
    def encoding(self) -> str:
        if self.is_workbook or self.is_database or self.is_parquet:
            raise InputError(f"{self} is not a text file")
        with self.binary() as stream:
            sample = stream.read(BLOCK)
        # A sample that stops within a character would not decode.
        whole_lines = sample if len(sample) < BLOCK else sample.rpartition(b"\n")[0]
        matches = from_bytes(whole_lines, cp_isolation=_ENCODINGS, threshold=1.0)
        match = matches.best()
        if match is None:
            raise InputError(f"{self} is not text that can be read; save it as UTF-8")
        if match.encoding == "cp1252" and any(each.encoding == "utf_8" for each in matches):
            return "utf_8"  # The library ranks rare Chinese characters below their garbled form.
        return "utf_8_sig" if match.encoding == "utf_8" and match.bom else match.encoding

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        encoding = self.encoding
        with self.binary() as stream:
            yield io.TextIOWrapper(stream, encoding)

    @cached_property
    def head(self) -> str:
        """The first lines, from which a reader recognises its format."""
        if self.is_parquet or self.is_database:
            return ""
        with self.text() as stream:
            head = stream.read(_HEAD)
            # Empty lines at the top do not count, up to a point.
            while len(head.lstrip(EMPTY_ROW + "\n")) < _HEAD and len(head) < _LONGEST_HEAD:
                if not (more := stream.read(_HEAD)):
                    break
                head += more
            return head

    def blocks(self, skip_lines: int = 0, quote: str = "", header: str = "") -> Iterator[str]:
        """The text in whole lines, in blocks that start with `header` and split no `quote`s."""
        with self.text() as stream:
            for _ in range(skip_lines):
                stream.readline()
            while block := stream.read(BLOCK):
                rest = self._rest_of_row(stream, block, quote)
                yield "".join([header, block, *rest])

    def _rest_of_row(self, stream: IO[str], block: str, quote: str) -> list[str]:
        """The lines that finish a block's last row, which may have line breaks within quotes."""
        quotes = block.count(quote) if quote and quote in block else 0  # `in` is the faster.
        lines = []
        size = 0
        while line := stream.readline(MAX_LINE + 1):
            lines.append(line)
            size += len(line)
            check_limit(
                f"a row of {self}", size, most=MAX_LINE, unit="bytes", advice="check its quotes"
            )
            if quotes:
                quotes += line.count(quote)
            if quotes % 2 == 0:
                break
        return lines
