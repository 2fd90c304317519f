"""Screen sessions, with or without an app."""
