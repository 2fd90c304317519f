"""Measures of phone use, each defined once and computed for any windows of time."""
