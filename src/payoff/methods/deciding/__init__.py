"""Turn probabilities and stakes into a decision, and measure it against simpler ones."""
