"""`keep_bytecode.py FOLDER`: copies the bytecode of the library modules that a server imports.

Libraries are installed without bytecode, to keep the image small. The image copies FOLDER over
Python's prefix, so that a server still starts quickly.
"""

import importlib
import shutil
import sys
from pathlib import Path

from compile_kernels import warm_up

USED_BY_A_SERVER = (
    "dayloom.cli.main",
    "dayloom.cli.serve",
    "alembic.command",
    "psycopg",
    "pyarrow.fs",
    "sqlalchemy.dialects.postgresql",
)

warm_up()
for name in USED_BY_A_SERVER:
    importlib.import_module(name)

for module in list(sys.modules.values()):
    bytecode = Path(getattr(module, "__cached__", None) or "")
    if bytecode.is_file() and bytecode.is_relative_to(sys.prefix):
        kept = Path(sys.argv[1]) / bytecode.relative_to(sys.prefix)
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(bytecode, kept)
