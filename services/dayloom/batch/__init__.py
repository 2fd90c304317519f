"""Runs a plugin over many people on Ray Data."""
