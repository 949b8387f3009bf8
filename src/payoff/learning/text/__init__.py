"""Learning from free text."""
