"""The columns that many kinds of table share, under each name that people give them."""

# A wanted column is a name, or several that mean the same; the first names it in the result.
Column = str | tuple[str, ...]

ROW = "row"  # Each frame has this column: the row's number as a spreadsheet would show it.
USER = ("user", "user_id", "participant", "participant_id")
TIME = ("time", "timestamp", "datetime")


def aliases(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else tuple(column)


def main_name(column: Column) -> str:
    return aliases(column)[0]
