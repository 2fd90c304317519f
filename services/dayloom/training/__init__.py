"""The model store, evaluation and tuning."""
