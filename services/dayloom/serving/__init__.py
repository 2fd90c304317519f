"""The gateway, its keys and limits, and the two back ends."""
