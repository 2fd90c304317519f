"""The titles and store genres of many apps, from the public tables that NOTICE credits.

scripts/build-store-apps writes the file: sorted lines of key, title and genre. It is read on the
first lookup and searched as it is, which is quicker than filling a dictionary.
"""

import gzip
import unicodedata
from bisect import bisect_left
from functools import cache
from importlib.resources import files
from typing import NamedTuple

FILE_NAME = "apps.tsv.gz"
# Phones put direction marks around names, and write either kind of apostrophe.
_PLAIN = str.maketrans({"\u200e": None, "\u200f": None, "\u2019": "'"})


class StoreApp(NamedTuple):
    title: str  # Empty where the key is itself a display name.
    genre: str  # Empty where only the title is known.


def key_of(name: str) -> str:
    """One spelling for a name, whatever its letter case, spaces and Unicode form."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).translate(_PLAIN)
    return " ".join(name.casefold().split())


@cache
def _lines() -> list[str]:
    packed = files(__package__).joinpath(FILE_NAME).read_bytes()
    return gzip.decompress(packed).decode().split("\n")


def find(key: str) -> StoreApp | None:
    lines = _lines()
    position = bisect_left(lines, key + "\t")
    if position == len(lines):
        return None
    found, title, genre = lines[position].split("\t")
    return StoreApp(title=title, genre=genre) if found == key else None
