"""Questions about what an action changes."""
