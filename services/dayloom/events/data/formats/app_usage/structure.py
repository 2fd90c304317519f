"""Tells App Usage's device rows from apps by how they behave, in a language with no word list."""

from collections import defaultdict

import polars as pl

from dayloom.events.data.formats.app_usage.words import Events, split
from dayloom.events.data.options import IGNORE

_HOUR = 3_600
_NEARLY_ALWAYS = 0.8
_USUALLY = 0.6
_OFTEN = 0.3
_BRIEF = 30  # Seconds. A lock screen stays on no longer.
_SHORTEST_RESTART = 20  # Seconds.
_LONGEST_NAMES_TRIED = 3  # A long shutdown may outweigh the time with the screen off.
_MOST_ROWS_BEFORE_BOOT = 8  # The boot row is written late, after the first screens and apps.
_ENOUGH_ROWS = 5
_MOST_RESTARTS = 500
_SCREEN_IS_ON = ["screen_on", "unlock"]


def infer_events(rows: pl.DataFrame, known: Events) -> dict[str, str]:
    """The events of the names that are not `known`, yet are no apps. Rows are oldest first."""
    names = {name: split(name) for name in rows["app"].unique()}
    stems = {name: parts.stem for name, parts in names.items()}
    details = {name: parts.detail for name, parts in names.items()}
    rows = rows.select(
        "app",
        "date",
        pl.col("seconds").fill_null(0),
        stem=pl.col("app").replace_strict(stems, return_dtype=pl.String),
        detail=pl.col("app").replace_strict(details, return_dtype=pl.String),
    )
    inferred: dict[str, str] = {}
    # Each step sees what the steps before it found.
    for step in (_notifications, _screen_states, _lone_screen_off, _restarts):
        events = {**inferred, **known}
        found = step(_with_events(rows, events))
        inferred |= {name: event for name, event in found.items() if name not in events}
    if "notification" in known.values():  # Then rows like them are other news about an app.
        inferred |= {name: IGNORE for name in inferred if inferred[name] == "notification"}
    return inferred


def describe(inferred: Events) -> str:
    """A note on what was inferred, and how to overrule it."""
    names = defaultdict(list)
    for name, event in sorted(inferred.items()):
        names[event].append(repr(name))
    if len(names.get("notification", ())) > 1:
        names["notification"] = [f"{names['notification'][0]} and the like"]
    found = "; ".join(f"{', '.join(own)} as {event}" for event, own in names.items())
    return (
        f"some rows behave like the device and not like apps, so Dayloom read {found}. "
        "To overrule that, pass --device-row 'NAME=EVENT', with app_open for an app"
    )


def doubtful_names(rows: pl.DataFrame, events: Events) -> list[str]:
    """Names that stay apps, though they look like screen states that the file otherwise lacks."""
    if set(events.values()).intersection(_SCREEN_IS_ON):
        return []
    seconds = pl.col("seconds").fill_null(0)
    has_state = pl.col("app").first().str.contains(r"[)\uff09]$")
    names = (
        _with_events(rows, events)
        .with_columns(share=seconds / seconds.sum(), before=pl.col("event").shift(1))
        .filter(pl.col("event").is_null())
        .group_by("app")
        .agg(
            like_off=(pl.col("share").sum() > _USUALLY) & ((seconds.max() > 4 * _HOUR) | has_state),
            like_on=(pl.col("before").eq_missing("screen_off").mean() > _NEARLY_ALWAYS)
            & (seconds.median() <= _BRIEF)
            & (pl.len() >= _ENOUGH_ROWS),
        )
    )
    return names.filter(pl.col("like_off") | pl.col("like_on"))["app"].sort().to_list()


def _with_events(rows: pl.DataFrame, events: Events) -> pl.DataFrame:
    """The rows that take up time, each with its event, which is null where it is not known."""
    event = pl.col("app").replace_strict(events, default=None, return_dtype=pl.String)
    takes_time = ~pl.col("event").is_in(["notification", IGNORE]).fill_null(False)
    return rows.with_columns(event=event).filter(takes_time)


def _notifications(rows: pl.DataFrame) -> Events:
    """Rows that never last, under one phrase with the names of apps in brackets."""
    names_an_app = pl.col("detail").is_in(rows["app"].unique().implode())
    phrases = (
        rows.group_by("stem")
        .agg(
            pl.len(),
            names=pl.col("app").unique(),
            never_lasts=(pl.col("seconds") == 0).all() & (pl.col("detail") != "").all(),
            names_apps=names_an_app.any() | (pl.col("detail").n_unique() > 1) | (pl.len() > 2),
        )
        .filter("never_lasts", "names_apps")
        .sort("len", "stem", descending=True)
    )
    # The commonest phrase is a notification. Any other is some other news about an app.
    return {
        name: "notification" if rank == 0 else IGNORE
        for rank, names in enumerate(phrases["names"])
        for name in names
    }


def _screen_states(rows: pl.DataFrame) -> Events:
    """The screen is off for longer than any app runs, and one phrase nearly always follows."""
    known_off = rows.filter(pl.col("event") == "screen_off")
    candidates = known_off if known_off.height else rows.filter(pl.col("event").is_null())
    totals = candidates.group_by("stem").agg(pl.col("seconds").sum())
    longest = totals.sort("seconds", "stem", descending=True).head(_LONGEST_NAMES_TRIED)
    for off in longest["stem"]:
        if on := _phrase_that_ends(off, rows):
            offs = rows.filter(pl.col("stem") == off)["app"].unique()
            return dict.fromkeys(offs, "screen_off") | _locked_and_unlocked(rows, on=on, off=off)
    return {}


def _phrase_that_ends(off: str, rows: pl.DataFrame) -> str | None:
    """The stem of the screen-on rows, if the rows of `off` behave like the screen going off."""
    stem = pl.col("stem")
    followers = rows.filter(stem.shift(1) == off, stem != off)["stem"]
    if followers.is_empty():
        return None
    on: str = followers.mode().sort()[0]
    ons = rows.with_columns(before=stem.shift(1)).filter(stem == on)
    shares = ons.select(
        has_state=(pl.col("detail") != "").mean(),
        follows_screen=pl.col("before").is_in([on, off]).mean(),
        brief=(pl.col("seconds") <= _BRIEF).mean(),
    )
    is_screen_on = (followers == on).sum() >= _NEARLY_ALWAYS * len(followers)
    return on if is_screen_on and min(shares.row(0)) >= _USUALLY else None


def _locked_and_unlocked(rows: pl.DataFrame, *, on: str, off: str) -> dict[str, str]:
    """A screen that is off is said to be locked. Apps follow the other state."""
    stem = pl.col("stem")
    locked = rows.filter(stem == off).sort("seconds")["detail"][-1]
    states = (
        rows.with_columns(leads_to_app=~stem.shift(-1).is_in([on, off]).fill_null(True))
        .filter(stem == on)
        .group_by("app", "detail")
        .agg(pl.col("leads_to_app").mean())
        .sort("leads_to_app", "app", descending=True)
    )
    unlocked = states.filter(~pl.col("detail").is_in([locked, ""])).head(1)
    return dict.fromkeys(states["app"], "screen_on") | dict.fromkeys(unlocked["app"], "unlock")


def _lone_screen_off(rows: pl.DataFrame) -> Events:
    """Early versions have no screen-on rows. No app fills half of every day and all of a night."""
    days = rows["date"].n_unique()
    if days < 2 or (rows["event"] == "screen_off").any():
        return {}
    seconds = pl.col("seconds")
    totals = rows.group_by("app").agg(total=seconds.sum(), longest=seconds.max())
    dark = totals.filter(pl.col("total") > days * 12 * _HOUR, pl.col("longest") > 4 * _HOUR)
    return dict.fromkeys(dark["app"], "screen_off")


def _restarts(rows: pl.DataFrame) -> Events:
    """Two names with a word in common, of which the second comes only soon after the first."""
    in_english = (rows["stem"] == "screen_off").any()
    if in_english or not (rows["event"] == "screen_off").any():
        return {}
    rows = rows.with_row_index("place").with_columns(
        then_screen_on=pl.col("event").shift(-1).is_in(_SCREEN_IS_ON)
    )
    may_be_restart = pl.col("event").is_in(["shutdown", "startup"]).fill_null(True)
    rare = rows.filter(may_be_restart, pl.len().over("app") <= _MOST_RESTARTS)
    rare = rare.with_columns(count=pl.len().over("app"))
    soon_after = pl.concat(
        rare.join(rare.with_columns(pl.col("place") - distance), on="place", suffix="_boot")
        for distance in range(1, _MOST_ROWS_BEFORE_BOOT + 1)
    )
    pairs = soon_after.group_by("app", "app_boot").agg(
        share=pl.col("place").n_unique() / pl.col("count").first(),
        # A flat battery leaves a boot with no shutdown before it.
        share_of_boots=pl.col("place").n_unique() / pl.col("count_boot").first(),
        # Unlike an app, a shutdown leads to a screen-on with no screen-off between.
        unlike_apps=pl.col("then_screen_on").any() | (pl.col("seconds_boot") == 0).any(),
        seconds=pl.col("seconds").median(),
    )
    likely = pairs.filter(
        pl.col("share") >= _USUALLY,
        pl.col("share_of_boots") >= _OFTEN,
        pl.col("unlike_apps"),
        pl.col("seconds") >= _SHORTEST_RESTART,
    )
    for shutdown, boot in likely.sort("share", "app", descending=True)["app", "app_boot"].rows():
        if shutdown != boot and _words(shutdown) & _words(boot):
            return {shutdown: "shutdown", boot: "startup"}
    return {}


def _words(name: str) -> set[str]:
    """Its words; in a script without spaces, its first two characters stand for one."""
    words = split(name).stem.split("_")
    if len(words) == 1 and not name.isascii():
        return {words[0][:2]}
    return set(words)
