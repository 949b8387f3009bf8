"""The command line: a thin adapter over the public functions."""

from payoff.cli.app import main

__all__ = ["main"]
