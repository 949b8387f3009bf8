"""What groups of columns, and more rows, add to a decision."""
