"""Web pages as rows: their text, their tables and their repeated elements."""
