"""What a saved model does: in general, and for one row."""
