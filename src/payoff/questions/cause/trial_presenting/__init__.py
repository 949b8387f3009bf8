"""The words and pages of experiment and assign."""
