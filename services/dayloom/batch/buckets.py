"""Deals files' rows into buckets on disk, so that each person lies whole in one."""

import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from dayloom.tables import ROW, USER, Table, plain_name
from dayloom.tables.source import Source
from dayloom.tables.table import Excerpt

PERSON = (*USER, "device_id")  # In AWARE's tables, the device is the person.
ROWS_IN_BUCKET = 2_000_000
_FEWEST_BUCKETS = 4

# Rough figures, to guess a file's rows from its size.
_BYTES_IN_ROW = 50
_GZIP_RATIO = 10


def count_buckets(files: Iterable[Source]) -> int:
    rows = sum(_estimate_rows(file) for file in files)
    return max(rows // ROWS_IN_BUCKET + 1, _FEWEST_BUCKETS)


def _estimate_rows(file: Source) -> int:
    size = file.path.stat().st_size
    if file.path.suffix.lower() == ".gz":
        return size * _GZIP_RATIO // _BYTES_IN_ROW
    if file.magic == b"PAR1":
        return pl.scan_parquet(file.path, glob=False).select(pl.len()).collect().item()
    return size // _BYTES_IN_ROW


def bucket_of(user: str, buckets: int) -> int:
    # Unlike `hash`, a checksum is the same in every process.
    return zlib.crc32(user.strip().encode()) % buckets


def deal(file: Source, folder: Path, buckets: int) -> int:
    """Write the file's rows under `folder`, which appears once all are. Returns how many."""
    table = Table(file)
    names = {plain_name(name): name for name in table.names(PERSON)}
    columns = [name for plain, name in names.items() if plain and plain != ROW]
    user_column = next(names[alias] for alias in PERSON if alias in names)

    scratch = Path(tempfile.mkdtemp(prefix="unfinished-", dir=folder.parent))
    dealt = 0
    for rows in _in_chunks(table.frames([user_column], columns)):
        dealt += rows.height
        for bucket, part in _by_bucket(rows, user_column, buckets).items():
            # Padded, so that sorting the names keeps the rows in the file's order.
            part.write_parquet(scratch / f"{bucket}-{dealt:015}.parquet", compression="lz4")
    if folder.exists():  # A retried task finished first.
        shutil.rmtree(scratch)
    else:
        scratch.rename(folder)
    return dealt


def _in_chunks(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The frames joined into larger ones, or each bucket would get many tiny files."""
    held: list[pl.DataFrame] = []
    for frame in frames:
        held.append(frame)
        if sum(each.height for each in held) >= ROWS_IN_BUCKET // 2:
            yield pl.concat(held)
            held = []
    if held:
        yield pl.concat(held)


def _by_bucket(rows: pl.DataFrame, user_column: str, buckets: int) -> dict[int, pl.DataFrame]:
    users = rows[user_column].cast(pl.String).fill_null("")
    places = {user: bucket_of(user, buckets) for user in users.unique()}
    placed = rows.with_columns(_bucket=users.replace_strict(places, return_dtype=pl.UInt32))
    parts = placed.partition_by("_bucket", as_dict=True, include_key=False)
    return {bucket: part for (bucket,), part in parts.items()}


def excerpt(file: Source, folder: Path, bucket: int) -> Table | None:
    """The file's rows that were dealt into this bucket, if any were."""
    parts = sorted(folder.glob(f"{bucket}-*.parquet"))
    if not parts:
        return None
    return Excerpt(file, pl.read_parquet(parts, glob=False))
