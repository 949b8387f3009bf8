"""What `cluster` says and shows."""
