"""A model as one SQL query that gives what `score` gives."""
