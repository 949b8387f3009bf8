"""Whom a treatment moves, learned from a trial."""
