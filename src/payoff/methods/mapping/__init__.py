"""Join a table to regions or places, and flatten them for a page."""
