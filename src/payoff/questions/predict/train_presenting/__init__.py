"""What `train` says and shows."""
