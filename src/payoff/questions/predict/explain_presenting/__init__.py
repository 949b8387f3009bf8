"""What `explain` says and shows."""
