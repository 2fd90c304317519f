"""A session's first app and its length, learned in each request from the person's own past."""
