"""What `experiment` says and shows."""
