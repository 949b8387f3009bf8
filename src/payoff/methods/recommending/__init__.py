"""Learning what to recommend, and judging it."""
