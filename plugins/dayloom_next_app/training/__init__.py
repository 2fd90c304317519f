"""Learning a model from logs, and scoring it beside the baselines."""
