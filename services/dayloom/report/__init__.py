"""Self-contained pages: a log's report, and an evaluation."""
