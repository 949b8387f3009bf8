"""What `decide` says and shows."""
