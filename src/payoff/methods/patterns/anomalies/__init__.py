"""Profile what is typical, and rank the departures from it."""
