"""From files and requests to `Events`, and from those to the one `Timeline`."""
