"""A small tree over the user's own columns, and its leaves as rules."""
