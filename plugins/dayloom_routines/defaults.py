"""What counts as a routine or a habit where neither the request nor the command line says."""

MIN_SUPPORT = 0.5  # The share of observed days that it occurs on.
MAX_LENGTH = 8  # Screens.
MIN_DAYS = 3  # Observed days that the log needs.

MIN_SHARE = 0.4  # The share of its weekdays that a habit occurs on.
DUE_WITHIN_MINUTES = 60
