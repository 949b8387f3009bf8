"""The one reader, column typing, the one writer, and the AMOUNT language."""
