"""Watch a model at work: its columns, its scores, and what came of its decisions."""
