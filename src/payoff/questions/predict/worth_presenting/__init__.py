"""What `worth` says and shows."""
