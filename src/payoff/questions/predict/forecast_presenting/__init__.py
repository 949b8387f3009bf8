"""What forecast says and shows."""
