"""What `dayloom evaluate`, `train` and `tune` do for stress."""
