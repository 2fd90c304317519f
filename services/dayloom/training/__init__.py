"""Evaluating, training and tuning any plugin."""
