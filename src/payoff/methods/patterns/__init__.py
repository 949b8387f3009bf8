"""Patterns without a target."""
