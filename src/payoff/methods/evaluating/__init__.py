"""Judge scores that were made elsewhere."""
