"""A file as text, whatever saved it."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, cast

from charset_normalizer import from_bytes

from dayloom.errors import InputError
from dayloom.limits import MEGABYTE, check_limit

BLOCK = 8 * MEGABYTE
MAX_LINE = 64 * MEGABYTE
_HEAD = 64 * 1024
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # Zip, as in .xlsx; and .xls.
# With more code pages to choose from, the library takes some Western files for East Asian ones.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]


class Source:
    """One input file, plain or gzipped."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __str__(self) -> str:
        return str(self.path)

    @property
    def is_gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    @property
    def is_parquet(self) -> bool:
        return self.magic == b"PAR1"

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        try:
            with gzip.open(self.path) if self.is_gzipped else self.path.open("rb") as stream:
                yield cast(IO[bytes], stream)
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{self} cannot be read: {cause}") from error
        except UnicodeError as error:
            raise InputError(f"{self} mixes text encodings; save it as UTF-8") from error

    @cached_property
    def magic(self) -> bytes:
        """The first four bytes."""
        with self.binary() as stream:
            return stream.read(4)

    @cached_property
    def encoding(self) -> str:
        if self.magic in _WORKBOOK_MAGIC:
            raise InputError(f"{self} is a workbook or an archive; save or unpack it as CSV")
        with self.binary() as stream:
            sample = stream.read(BLOCK)
        # A sample that stops within a character would not decode.
        whole_lines = sample if len(sample) < BLOCK else sample.rpartition(b"\n")[0]
        match = from_bytes(whole_lines, cp_isolation=_ENCODINGS, threshold=1.0).best()
        if match is None:
            raise InputError(f"{self} is not text that can be read; save it as UTF-8")
        return "utf_8_sig" if match.encoding == "utf_8" and match.bom else match.encoding

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        encoding = self.encoding
        with self.binary() as stream:
            yield io.TextIOWrapper(stream, encoding)

    @cached_property
    def head(self) -> str:
        """The first lines, from which a reader recognises its format."""
        if self.is_parquet:
            return ""
        with self.text() as stream:
            return stream.read(_HEAD)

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
