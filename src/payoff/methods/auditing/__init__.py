"""Getting to know a table: its columns, its faults, its target, and how another table differs."""
