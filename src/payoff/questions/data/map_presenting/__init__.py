"""What map says and shows."""
