"""SQL over tables that have been read."""
