"""The four systems that can score a moment. Models store these names."""

TREES = "XGBoost on sensors"
SENSORS = "sensors"
SCREENS = "screenshots"
FUSION = "fusion"
NEEDS_FRAMES = (SCREENS, FUSION)
