"""Where plugins run: in the gateway's process, or on Ray Serve."""
