"""From a log to the numbers that describe each app switch and its candidates."""
