"""Free text as a saved model reads it."""
