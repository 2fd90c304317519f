"""Finding and hosting a plugin, and starting Ray."""
