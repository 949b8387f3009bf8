"""What `baskets` says and shows."""
