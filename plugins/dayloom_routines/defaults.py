"""What counts as a routine where neither the request nor the command line says."""

MIN_SUPPORT = 0.5  # The share of observed days that it occurs on.
MAX_LENGTH = 8  # Screens.
MIN_DAYS = 3  # Observed days that the log needs.
