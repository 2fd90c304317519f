"""Keeps names from becoming formulas when a CSV is opened in a spreadsheet."""

import polars as pl

_FORMULA = r"'*\s*[=+\-@\t\r]"


def defused(table: pl.DataFrame) -> pl.DataFrame:
    """Lists joined by "; ", and an apostrophe before any text that starts like a formula."""
    flat = table.with_columns(
        pl.col(name).cast(pl.List(pl.String)).list.join("; ")
        for name, dtype in table.schema.items()
        if isinstance(dtype, pl.List)
    )
    text = pl.col(pl.String, pl.Categorical).cast(pl.String)
    return flat.with_columns(text.str.replace(f"^({_FORMULA})", "'$1"))


def restored(cell: pl.Expr) -> pl.Expr:
    """The text that `defused` was given."""
    return cell.str.replace(f"^'({_FORMULA})", "$1")
