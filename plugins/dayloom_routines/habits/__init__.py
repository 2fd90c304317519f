"""Habits: apps, and runs of apps, that recur at a time of day more often than chance explains."""
