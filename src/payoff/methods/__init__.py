"""Fitting further afield than the race: each folder is one kind of question."""
