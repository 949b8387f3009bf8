"""From an event log to one row an entity, as of a date."""
