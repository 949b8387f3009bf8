"""What `evaluate` says and shows."""
