"""Questions that learn to predict a target."""
