"""From files and requests to samples, sessions and features. Nothing here needs torch."""
