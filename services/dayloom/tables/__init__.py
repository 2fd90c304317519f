"""Any table as people save it: its cells, its times, and whose rows it holds.

Plugins import from this package, and not from the modules within it.
"""

from dayloom.tables.cells import is_blank, plain_name, read_number, read_numbers, tidy
from dayloom.tables.columns import ROW, TIME, USER, Column
from dayloom.tables.dates import DateOrder
from dayloom.tables.locales import in_ascii
from dayloom.tables.rows import Rows
from dayloom.tables.table import Table

__all__ = [
    "ROW",
    "TIME",
    "USER",
    "Column",
    "DateOrder",
    "Rows",
    "Table",
    "in_ascii",
    "is_blank",
    "plain_name",
    "read_number",
    "read_numbers",
    "tidy",
]
