"""Long sessions: how many there are, what starts them, and the longest."""

from datetime import timedelta

import polars as pl

from dayloom.report import wording
from dayloom.report.analyser import Content

_LONG_SECONDS = 600  # As in the measure `long_sessions`.
_SHOWN = 5
_ENOUGH_STARTS = 10


def long_sessions(sessions: pl.DataFrame | None, uses: pl.DataFrame | None) -> Content | None:
    if sessions is None or not sessions["seconds"].count():
        return None
    timed = sessions.drop_nulls("seconds").with_columns(long=pl.col("seconds") >= _LONG_SECONDS)
    long = timed.filter("long")
    summary = "No session lasted 10 minutes or more."
    if long.height:
        share = float(long["seconds"].sum()) / float(timed["seconds"].sum())
        summary = (
            f"{long.height:,} of {wording.counted(timed.height, 'session')} lasted 10 minutes or "
            f"more, and took {wording.percent(share)} of the time on the phone."
        )
    return {
        "summary": summary,
        "starters": _starters(timed),
        "longest": [
            {
                "date": row["date"].isoformat(),
                "day": f"{wording.day(row['time'])}, {row['time']:%H:%M}",
                "text": wording.duration(row["seconds"]) + _main_app(row, uses),
            }
            for row in long.sort("seconds", descending=True).head(_SHOWN).iter_rows(named=True)
        ],
    }


def _starters(sessions: pl.DataFrame) -> list[Content]:
    """The first apps after which a session most often runs long."""
    by_app = sessions.group_by(app=pl.col("apps").list.first()).agg(
        starts=pl.len(), long=pl.col("long").sum(), share=pl.col("long").mean()
    )
    known = by_app.drop_nulls("app").filter(pl.col("starts") >= _ENOUGH_STARTS, pl.col("long") > 1)
    return [
        {"name": wording.title(app), "value": share, "text": f"{long:,} of {starts:,}"}
        for app, starts, long, share in known.sort("share", "app", descending=True)
        .head(_SHOWN)
        .iter_rows()
    ]


def _main_app(session: Content, uses: pl.DataFrame | None) -> str:
    if uses is None:
        return ""
    if session["uses"] == 0:
        return ", with the screen on but no app open"
    end = session["time"] + timedelta(seconds=session["seconds"])
    within = uses.filter(pl.col("time").is_between(session["time"], end), pl.col("seconds") > 0)
    if within.is_empty():
        return ""
    app, seconds = within.group_by("app").agg(pl.col("seconds").sum()).sort("seconds").row(-1)
    if seconds > session["seconds"] / 2:
        return f", mostly {wording.title(app)}"
    return f", with {wording.duration(seconds)} in {wording.title(app)}"
