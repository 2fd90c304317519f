"""Times as other languages write them: their digits, and their words for am and pm."""

import unicodedata
from functools import cache

import polars as pl

# Morning and afternoon, as Android writes them on a twelve-hour clock.
_AM = "午前|上午|凌晨|清晨|早上|오전|ص|ق\\.ظ\\.?|π\\.μ\\.?|ÖÖ|SA|PG|vorm\\.|पूर्वाह्न|לפנה״צ"
_PM = "午後|下午|中午|晚上|傍晚|오후|م|ب\\.ظ\\.?|μ\\.μ\\.?|ÖS|CH|PTG|nachm\\.|अपराह्न|אחה״צ"
_CLOCK = r"(\d\d?[:.]\d\d(?:[:.]\d\d)?)"
_AT = "à|às|um|om|klo|kl\\.?|a las|alle|в"  # Between a date and its time.
_PAST_THE_LAST_DIGIT = 0x20000  # Of any script in Unicode.
_UNSEEN = r"[\p{Cf}]"  # Such as the marks that keep a date in order in right-to-left text.
_OTHER_SEPARATORS = {"\u066b": ".", "\u060c": ",", "\uff1a": ":", "\uff0f": "/"}


@cache
def _replacements() -> dict[str, str]:
    characters = map(chr, range(128, _PAST_THE_LAST_DIGIT))
    digits = {each: str(unicodedata.decimal(each)) for each in characters if each.isdecimal()}
    return digits | _OTHER_SEPARATORS


def in_ascii(cells: pl.Series) -> pl.Series:
    """Text with the digits of any script as 0 to 9, and with plain spaces."""
    if cells.str.len_bytes().sum() == cells.str.len_chars().sum():
        return cells
    cells = cells.str.replace_many(_replacements())
    return cells.str.replace_all(_UNSEEN, "").str.replace_all(r"\s", " ")


def with_english_clock(cells: pl.Series) -> pl.Series:
    """Times with a clock such as 2:05:00 pm, whichever language they were written in."""
    cells = in_ascii(cells)
    if not cells.str.contains(r"[^0-9 :./,+\-APMTZapm]|^[0-9][0-9]?:").any():
        return cells
    cells = cells.str.replace(r"^(\d\d?:[\d:]+),? ([\d/.-]+)$", "$2 $1")  # The time may come first.
    cells = cells.str.replace(rf"([\d.]),? (?:{_AT}) {_CLOCK}", "$1 $2")
    cells = cells.str.replace(r"(\d) h (\d\d) min (\d\d) s", "$1:$2:$3")
    for words, english in ((_AM, "am"), (_PM, "pm")):
        cells = cells.str.replace(rf"\s*(?:{words})\s*{_CLOCK}$", f" $1 {english}")
        cells = cells.str.replace(rf"{_CLOCK}\s*(?:{words})$", f"$1 {english}")
    return cells
