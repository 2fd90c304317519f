"""A typed method for each built-in command. The command's own function holds the defaults."""

from abc import ABC, abstractmethod
from typing import Any, Generic, Literal, TypeVar, Unpack

from dayloom.events.data import ReadOptions

Result = TypeVar("Result")


class AnalysisOptions(ReadOptions, total=False):
    person: str  # In place of the data: someone in the server's journal.


class UsageOptions(AnalysisOptions, total=False):
    by: Literal["app", "category", "hour", "day", "week"]


class MeasuresOptions(AnalysisOptions, total=False):
    by: Literal["day", "part", "hour", "week"] | None
    windows: Any  # A file, a DataFrame or records.
    before: str | None
    only: str | None
    categories: str | None
    apps: str | None
    tasks: bool
    routines: bool
    min_coverage: float
    max_gap_hours: float
    summary: bool
    surveys_per_day: int
    dictionary: Any  # A path.


class UsualOptions(AnalysisOptions, total=False):
    replay: bool
    weekend: str
    min_coverage: float
    max_gap_hours: float


class TasksOptions(AnalysisOptions, total=False):
    by: Literal["use", "task"]


class RoutinesOptions(AnalysisOptions, total=False):
    min_support: float
    max_length: int
    min_days: int
    all_patterns: bool
    fold: bool


class RoutineCountsOptions(AnalysisOptions, total=False):
    patterns: Any  # A file, a DataFrame or records.
    min_support: float
    max_length: int
    min_days: int
    dictionary: Any  # A path.


class HabitsOptions(AnalysisOptions, total=False):
    min_share: float
    due_within_minutes: int


class LabelOptions(AnalysisOptions, total=False):
    overrides: Any  # A file, a DataFrame or records.


class NextAppOptions(AnalysisOptions, total=False):
    replay: bool
    limit: int
    at: Literal["auto", "switch", "unlock"]


class LongSessionOptions(AnalysisOptions, total=False):
    replay: bool
    minutes: int
    after: int


class NextTaskOptions(AnalysisOptions, total=False):
    replay: bool


class StressOptions(AnalysisOptions, total=False):
    reports: Any  # A file, a DataFrame or records.
    outcome: str
    direction: Literal["high", "low"]
    scale_low: float
    scale_high: float
    threshold: float | None
    learner: str | None


class Analyses(ABC, Generic[Result]):
    """Each takes paths, a Polars or pandas DataFrame, records, or what `dayloom.read` returned."""

    @abstractmethod
    def run(self, command: str, data: Any = None, **options: Any) -> Result:
        """Any plugin's command, with any of its options."""

    def usage(self, data: Any = None, **options: Unpack[UsageOptions]) -> Result:
        """Screen time, opens, sessions and unlocks, by app or by day."""
        return self.run("usage", data, **options)

    def sessions(self, data: Any = None, **options: Unpack[AnalysisOptions]) -> Result:
        """Each screen session, glances included: its length, its apps, and any unlock."""
        return self.run("sessions", data, **options)

    def measures(self, data: Any = None, **options: Unpack[MeasuresOptions]) -> Result:
        """Measures of phone use and data quality, by day or for each row of `windows`.

        The answer also has a `dictionary` of its columns, and a `record` of version and settings.
        """
        return self.run("measures", data, **options)

    def usual(self, data: Any = None, **options: Unpack[UsualOptions]) -> Result:
        """Each main measure so far today, its usual range by this time, and its recent trend."""
        return self.run("usual", data, **options)

    def tasks(self, data: Any = None, **options: Unpack[TasksOptions]) -> Result:
        """App uses grouped into the tasks that they served."""
        return self.run("tasks", data, **options)

    def routines(self, data: Any = None, **options: Unpack[RoutinesOptions]) -> Result:
        """The runs of screens that each person repeats on many days."""
        return self.run("routines", data, **options)

    def routine_counts(self, data: Any = None, **options: Unpack[RoutineCountsOptions]) -> Result:
        """How often each person did each routine of anyone, or each of `patterns`.

        The answer also has a `dictionary` of its columns, and a `record` of version and settings.
        """
        return self.run("routine-counts", data, **options)

    def habits(self, data: Any = None, **options: Unpack[HabitsOptions]) -> Result:
        """What each person does on waking, at bedtime or at a time of day, and what is due."""
        return self.run("habits", data, **options)

    def label(self, patterns: Any, **options: Unpack[LabelOptions]) -> Result:
        """The task of each `pattern` in a table."""
        return self.run("label", patterns, **options)

    def next_app(self, data: Any = None, **options: Unpack[NextAppOptions]) -> Result:
        """The apps that each person is likeliest to open next."""
        return self.run("next-app", data, **options)

    def long_session(self, data: Any = None, **options: Unpack[LongSessionOptions]) -> Result:
        """The chance that each person's session under way will be long."""
        return self.run("long-session", data, **options)

    def next_task(self, data: Any = None, **options: Unpack[NextTaskOptions]) -> Result:
        """The type of task that each person is likeliest to start next."""
        return self.run("next-task", data, **options)

    def stress(self, data: Any = None, **options: Unpack[StressOptions]) -> Result:
        """Each day's chance of being reported as stressed, from earlier days and `reports`."""
        return self.run("stress", data, **options)

    def time_killing(self, data: Any = None, **options: Unpack[AnalysisOptions]) -> Result:
        """The chance that the person was killing time at each moment. It needs a trained model."""
        return self.run("time-killing", data, **options)

    def demographics(self, data: Any = None, **options: Unpack[AnalysisOptions]) -> Result:
        """Age group and gender, for audiences in aggregate. It needs a trained model."""
        return self.run("demographics", data, **options)
