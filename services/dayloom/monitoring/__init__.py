"""Samples of what models see and say, and reports on how that drifts."""
