"""Messages generated from protos/dayloom/v1 by scripts/generate-protos."""
