"""What `segment` says and shows."""
