"""The default model, in `model/`. `scripts/bundle-next-app` rebuilds it."""
