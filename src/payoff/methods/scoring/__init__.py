"""Score a table, whole or in pieces."""
