"""Google Takeout's My Activity for Android, as JSON. It has opens only."""

from collections.abc import Iterator

import polars as pl

from dayloom.events.data.formats.common import as_utc, note_other_events
from dayloom.tables import ROW, Table

COLUMNS = ("header", "time", "products")


def recognises(table: Table) -> bool:
    # Takeout's other products, such as Search and the Play Store, have the same fields.
    return table.has(*COLUMNS) and not _of_android(table.read(COLUMNS)).is_empty()


def read(table: Table) -> Iterator[pl.DataFrame]:
    rows = table.read(COLUMNS, ["titleUrl"])
    opens = _of_android(rows)
    note_other_events(table, rows.height - opens.height)
    # An app that is not in the Play Store has no link, only its name.
    app = pl.col("header")
    if "titleUrl" in opens:
        package = pl.col("titleUrl").cast(pl.String).str.extract(r"[?&]id=([\w.]+)")
        app = pl.coalesce(package, app)
    yield as_utc(opens.select(ROW, "time", app=app))


def _of_android(rows: pl.DataFrame) -> pl.DataFrame:
    products = pl.col("products")
    if rows["products"].dtype == pl.List(pl.String):
        products = products.list.join(", ")
    elif rows["products"].dtype != pl.String:
        return rows.clear()
    return rows.filter(products.str.contains(r"""(?i)(^|[,'"])\s*android\s*($|[,'"])"""))
