"""What plugins learn with: splits, metrics, tree scoring and the torch loop."""
