"""Fitting a detector to labelled moments, and testing it."""
