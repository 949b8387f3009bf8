"""What the predicting questions say and show."""
