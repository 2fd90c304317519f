"""What a model learns from: each day's measures of phone use, and the person's self-reports."""
