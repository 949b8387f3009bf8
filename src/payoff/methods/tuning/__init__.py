"""Nested search for a learner's settings and columns, and pictures of how it fits."""
