"""The day chart's bars, and the kinds of task that they add up to."""

from collections.abc import Sequence

import polars as pl

from dayloom.report import wording
from dayloom.report.analyser import Content

_DAY_SECONDS = 86_400
_PALETTE_SIZE = 10  # The page makes more colours when more tasks than this overlap.
_TYPES_SHOWN = 8
_APPS_OF_A_TYPE = 3
_TASKS_LISTED = 5


def day_charts(uses: pl.DataFrame | None, sessions: pl.DataFrame | None) -> Content | None:
    """Each day's app uses or, where there are none to show, its sessions."""
    if uses is not None:
        titles = {app: wording.title(app) for app in uses["app"].unique()}
        bars = uses.with_columns(name=pl.col("app").cast(pl.String).replace_strict(titles))
    elif sessions is not None:
        bars = sessions.with_columns(name=pl.lit("Phone in use"), task=0)
    else:
        return None
    return {"has_tasks": uses is not None, "days": _days(_cut_at_days(bars))}


def _cut_at_days(bars: pl.DataFrame) -> pl.DataFrame:
    """A bar that runs past the end of its day goes on in the next."""
    end = pl.col("second") + pl.col("seconds").fill_null(0)
    days_touched = (end / _DAY_SECONDS).ceil().clip(lower_bound=1).cast(pl.Int64)
    pieces = bars.with_columns(later=pl.int_ranges(days_touched)).explode("later")
    shift = pl.col("later") * _DAY_SECONDS
    return pieces.select(
        "name",
        "task",
        date=pl.col("date") + pl.duration(days=pl.col("later")),
        start=(pl.col("second") - shift).clip(lower_bound=0),
        end=(end - shift).clip(upper_bound=_DAY_SECONDS),
        timed=pl.col("seconds").is_not_null(),
    ).sort("date", "start", maintain_order=True)


def _days(bars: pl.DataFrame) -> Content:
    """By date. Times are seconds since the day began. Apps come most used first."""
    length = pl.col("end") - pl.col("start")
    place_in_day = pl.int_range(pl.len()).over("date")
    apps = (
        bars.group_by("date", "name")
        .agg(seconds=length.sum().round(3), uses=pl.len())
        .sort("date", "seconds", "uses", "name", descending=[False, True, True, False])
        .select("date", "name", row=place_in_day)
    )
    tasks = (
        bars.group_by("date", "task", maintain_order=True)
        .agg(first=pl.min("start"), last=pl.max("end"))
        .with_columns(number=place_in_day)
    )
    placed = (
        bars.join(apps, on=["date", "name"], maintain_order="left")
        .join(tasks, on=["date", "task"], maintain_order="left")
        .with_columns(seconds=pl.when("timed").then(length.round().cast(pl.Int64)))
    )

    def by_day(table: pl.DataFrame, *columns: str) -> list[Content]:
        return table.group_by("date", maintain_order=True).agg(columns).to_dicts()

    days = zip(
        by_day(apps, "name"),
        by_day(tasks, "first", "last"),
        by_day(placed, "row", "number", "start", "seconds"),
        strict=True,
    )
    return {
        str(day["date"]): {
            "names": its_apps["name"],
            "colours": colours(list(zip(its_tasks["first"], its_tasks["last"], strict=True))),
            "row": day["row"],
            "task": day["number"],
            "start": day["start"],
            "seconds": day["seconds"],
        }
        for its_apps, its_tasks, day in days
    }


def colours(spans: Sequence[tuple[float, float]]) -> list[int]:
    """A colour for each span, in order of start: the one that has been free for longest."""
    busy_until = [-1.0] * _PALETTE_SIZE
    chosen = []
    for start, end in spans:
        colour = busy_until.index(min(busy_until))
        if busy_until[colour] >= start:
            colour = len(busy_until)
            busy_until.append(end)
        busy_until[colour] = end
        chosen.append(colour)
    return chosen


def latest_tasks(uses: pl.DataFrame | None) -> list[Content]:
    """The last few that took two or more apps."""
    if uses is None:
        return []
    tasks = uses.group_by("task", maintain_order=True).agg(
        pl.col("time", "date").first(),
        pl.col("app").unique(maintain_order=True),
        pl.col("seconds").sum(),
    )
    latest = tasks.filter(pl.col("app").list.len() > 1).tail(_TASKS_LISTED)
    return [
        {
            "date": row["date"].isoformat(),
            "day": f"{wording.day(row['time'])}, {row['time']:%H:%M}",
            "text": wording.listed(wording.titles(row["app"]))
            + (f", {wording.duration(row['seconds'])}" if row["seconds"] else ""),
        }
        for row in latest.iter_rows(named=True)
    ]


def task_types(types: pl.DataFrame | None) -> list[Content]:
    if types is None:
        return []
    commonest = types.filter(pl.col("count") > 1).sort("count", descending=True)
    return [
        {
            "name": wording.everyday(row["task_type"]),
            "count": row["count"],
            "apps": ", ".join(wording.titles(row["apps"])[:_APPS_OF_A_TYPE]),
        }
        for row in commonest.head(_TYPES_SHOWN).iter_rows(named=True)
    ]
