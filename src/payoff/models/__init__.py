"""Applying a model: its encoder, predictors, policy and file. Nothing here trains."""
