"""What `uplift` says and shows."""
