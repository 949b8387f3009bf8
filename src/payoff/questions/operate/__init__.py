"""Questions that put a saved model to work."""
