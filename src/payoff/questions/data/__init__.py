"""Questions about a table itself."""
