"""Deals files' rows into buckets on disk, so that each person lies whole in one."""

import shutil
import tempfile
import zlib
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from dayloom.tables import ROW, USER, Table, plain_name
from dayloom.tables.source import Source
from dayloom.tables.table import Excerpt

PERSON = (*USER, "device_id")  # In AWARE's tables, the device is the person.
ROWS_IN_BUCKET = 2_000_000
_BYTES_IN_ROW = 50
_COMPRESSION = 10


def count_buckets(files: Iterable[Source]) -> int:
    def rows(file: Source) -> int:
        zipped = file.path.suffix.lower() == ".gz"
        if file.magic == b"PAR1" and not zipped:
            return pl.scan_parquet(file.path, glob=False).select(pl.len()).collect().item()
        return file.path.stat().st_size * (_COMPRESSION if zipped else 1) // _BYTES_IN_ROW

    return max(sum(map(rows, files)) // ROWS_IN_BUCKET + 1, 4)


def bucket_of(user: str, buckets: int) -> int:
    return zlib.crc32(user.strip().encode()) % buckets


def deal(file: Source, folder: Path, buckets: int) -> int:
    """Write the file's rows under `folder`, which appears once all are. Returns how many."""
    table = Table(file)
    distinct = {plain_name(name): name for name in table.names(PERSON) if plain_name(name) != ROW}
    columns = [name for plain, name in distinct.items() if plain]
    user = next(distinct[name] for name in PERSON if name in distinct)
    scratch = Path(tempfile.mkdtemp(prefix="unfinished-", dir=folder.parent))
    held: list[pl.DataFrame] = []
    dealt = 0

    def flush() -> None:
        rows = pl.concat(held)
        held.clear()
        names = rows[user].cast(pl.String).fill_null("")
        places = {name: bucket_of(name, buckets) for name in names.unique()}
        rows = rows.with_columns(_bucket=names.replace_strict(places, return_dtype=pl.UInt32))
        for (bucket,), part in rows.partition_by(
            "_bucket", as_dict=True, include_key=False
        ).items():
            part.write_parquet(scratch / f"{bucket}-{dealt:015}.parquet", compression="lz4")

    for frame in table.frames([user], columns):
        held.append(frame)
        dealt += frame.height
        if sum(map(len, held)) >= ROWS_IN_BUCKET // 2:
            flush()
    if held:
        flush()
    if folder.exists():  # A retried task finished first.
        shutil.rmtree(scratch)
    else:
        scratch.rename(folder)
    return dealt


def excerpt(file: Source, folder: Path, bucket: int) -> Table | None:
    parts = sorted(folder.glob(f"{bucket}-*.parquet"))
    return Excerpt(file, pl.read_parquet(parts, glob=False)) if parts else None
