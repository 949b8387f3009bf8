"""Putting a model to work outside Python: as SQL, and over HTTP."""
