"""Simulated people with known tasks, routines and labels. They prove code, not accuracy."""

# Their names start with this, which is how a model trained on them comes to be marked.
SIMULATED_PREFIX = "simulated"
