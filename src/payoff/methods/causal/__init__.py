"""Cause and effect: trials, and what can be learned without one."""
