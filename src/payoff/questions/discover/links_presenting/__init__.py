"""What `links` says and shows."""
