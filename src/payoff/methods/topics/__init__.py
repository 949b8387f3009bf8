"""Exploring a column of free text."""
