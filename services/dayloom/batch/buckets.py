"""Deals the rows of log files into buckets on disk, so that each person lies whole in one.

The rows are those that the file's reader gives, so nothing that it drops, such as typed text,
reaches the disk.
"""

import io
import json
import shutil
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from dayloom.events.data import Data
from dayloom.events.data.formats import read_frames
from dayloom.events.data.portions import Portion, WholeFile
from dayloom.files import replacing
from dayloom.tables import tidy
from dayloom.tables.source import Source

ROWS_IN_BUCKET = 2_000_000
_FEWEST_BUCKETS = 4
_SUMMARY = "summary.json"

# Rough figures, to guess a file's rows from its size.
_BYTES_IN_ROW = 50
_GZIP_RATIO = 10


def count_buckets(files: Iterable[Source]) -> int:
    rows = sum(_estimate_rows(file) for file in files)
    return max(rows // ROWS_IN_BUCKET + 1, _FEWEST_BUCKETS)


def _estimate_rows(file: Source) -> int:
    size = file.path.stat().st_size
    if file.is_packed:
        return size * _GZIP_RATIO // _BYTES_IN_ROW
    if file.is_parquet:
        return pl.scan_parquet(file.path, glob=False).select(pl.len()).collect().item()
    return size // _BYTES_IN_ROW


def bucket_of(user: str, buckets: int) -> int:
    """Names that differ only in letter case share a bucket, where reading remarks on them."""
    # Unlike `hash`, a checksum is the same in every process.
    return zlib.crc32(tidy(user).casefold().encode()) % buckets


def write_parquet(table: pl.DataFrame, path: Path, *, is_temporary: bool = False) -> None:
    # Through memory, since Polars reports a full disk as a fault in the Parquet.
    buffer = io.BytesIO()
    table.write_parquet(buffer, compression="lz4" if is_temporary else "zstd")
    with replacing(path) as scratch:
        scratch.write_bytes(buffer.getbuffer())


@dataclass(frozen=True)
class DealtFile:
    """A log file whose rows lie in `folder`, by bucket."""

    path: Path
    folder: Path
    bucket_by_person: dict[str, int]
    notes: list[str]
    whole: WholeFile

    @classmethod
    def load(cls, path: Path, folder: Path) -> "DealtFile":
        summary = json.loads((folder / _SUMMARY).read_bytes())
        return cls(
            path=path,
            folder=folder,
            bucket_by_person=summary["bucket_by_person"],
            notes=summary["notes"],
            whole=WholeFile(**summary["whole"]),
        )

    def portion(self, buckets: Collection[int]) -> Portion | None:
        """The file's rows in these buckets, if it has any."""
        people = [name for name, bucket in self.bucket_by_person.items() if bucket in buckets]
        if not people:
            return None

        def as_read() -> Iterator[pl.DataFrame]:
            for bucket in buckets:
                for part in sorted(self.folder.glob(f"{bucket}-*.parquet")):
                    yield pl.read_parquet(part, glob=False)

        return Portion(self.path, people=frozenset(people), as_read=as_read, whole=self.whole)


def deal(file: Data, folder: Path, buckets: int) -> None:
    """Write one log file's rows under `folder`, which appears once all are."""
    ((table, reader),) = file.log_tables().items()
    whole = WholeFile()
    bucket_by_person: dict[str, int] = {}
    scratch = Path(tempfile.mkdtemp(prefix="unfinished-", dir=folder.parent))
    for rows in _in_chunks(read_frames(reader, table, file.options)):
        whole.add(rows)
        if "user" in rows:
            users = rows["user"].cast(pl.String).fill_null("")
        else:
            users = pl.repeat(file.user_of(table), rows.height, eager=True)
        places = {user: bucket_of(user, buckets) for user in users.unique()}
        bucket_by_person |= {tidy(user): bucket for user, bucket in places.items()}
        placed = rows.with_columns(_bucket=users.replace_strict(places, return_dtype=pl.UInt32))
        parts = placed.partition_by("_bucket", as_dict=True, include_key=False)
        for (bucket,), part in parts.items():
            # Padded, so that sorting the names keeps the rows in the file's order.
            write_parquet(part, scratch / f"{bucket}-{whole.rows:015}.parquet", is_temporary=True)

    summary = {"bucket_by_person": bucket_by_person, "notes": table.notes, "whole": asdict(whole)}
    (scratch / _SUMMARY).write_text(json.dumps(summary))
    if folder.exists():  # A retried task finished first.
        shutil.rmtree(scratch)
    else:
        scratch.rename(folder)


def _in_chunks(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The frames joined into larger ones, or each bucket would get many tiny files."""
    held: list[pl.DataFrame] = []
    for frame in frames:
        if frame.is_empty():
            continue
        if held and frame.schema != held[0].schema:
            yield pl.concat(held)
            held = []
        held.append(frame)
        if sum(each.height for each in held) >= ROWS_IN_BUCKET // 2:
            yield pl.concat(held)
            held = []
    if held:
        yield pl.concat(held)
