"""Fitting: the target, the roles of columns, splits, learners, the race and the blend."""
