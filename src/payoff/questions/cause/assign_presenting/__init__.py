"""What `assign` says and shows."""
