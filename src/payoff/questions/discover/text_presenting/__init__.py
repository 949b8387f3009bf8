"""What `text` says and shows."""
