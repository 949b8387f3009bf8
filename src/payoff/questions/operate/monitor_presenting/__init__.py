"""What `monitor` says and shows."""
