"""Questions that look for patterns."""
