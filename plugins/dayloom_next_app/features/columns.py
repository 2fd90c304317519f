"""The columns of the two networks' inputs. Stored models rely on their order."""

from enum import IntEnum, auto

from dayloom_next_app.features.cues import CUES
from dayloom_next_app.features.history import Way

# An option's row starts with three columns for each cue: how often like switches went to its app,
# how often they did lately, and how often they went to its rank of recency.
BY_APP, BY_APP_LATELY, BY_RANK = range(3)
COLUMNS_PER_CUE = 3


class Column(IntEnum):
    """The rest of an option's row."""

    LATELY = COLUMNS_PER_CUE * CUES
    THIS_HOUR = auto()
    THIS_DAY = auto()
    IS_OTHER = auto()
    RANK = auto()
    IS_PREVIOUS = auto()
    IS_BEFORE_PREVIOUS = auto()
    SWITCHES_SINCE = auto()
    TIME_SINCE = auto()
    LAST_STAY = auto()
    IN_SESSION = auto()
    SAME_CATEGORY = auto()
    FOLLOWS = auto()
    TOP_CATEGORY_SHARE = auto()
    COMMUNITY_SHARE = auto()
    WAS_A_RETURN = auto()
    NOTIFIED = auto()
    NOTIFIED_JUST_NOW = auto()
    NOTIFIED_LAST = auto()
    # From here on, the columns are the same for every option of a switch.
    EVIDENCE = auto()  # One for each cue: how many like switches there were.
    SWITCHES = EVIDENCE + CUES  # type: ignore[operator]
    OPTIONS = auto()
    CAME_BACK = auto()
    CAME_ANEW = auto()
    CAME_DIRECTLY = auto()
    SINCE_SWITCH = auto()
    SINCE_OPEN = auto()
    SINCE_LEFT = auto()
    SINCE_EVENT = auto()
    END_IS_KNOWN = auto()
    WAY = auto()  # One for each way.


FEATURES = Column.WAY + len(Way)

LEVELS = 3  # Light, medium and intensive.


class LevelColumn(IntEnum):
    """A level's row. The columns before IS_LEVEL tell how often the level occurred."""

    OF_APP = 0
    OF_APP_LATELY = auto()
    AFTER_SAME_APP = auto()
    IN_SAME_PERIOD = auto()
    BY_SAME_WAY = auto()
    AT_SAME_RANK = auto()
    OF_LAST_SWITCHES = auto()  # To any app.
    IS_LEVEL = auto()  # One for each level.
    IS_CURRENT_LEVEL = IS_LEVEL + LEVELS  # type: ignore[operator]
    IS_PREVIOUS_APP = auto()
    TIME_AWAY = auto()


LEVEL_FEATURES = LevelColumn.TIME_AWAY + 1
