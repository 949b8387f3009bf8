"""Groups of like rows: finding them, testing that they are real, and describing them."""
