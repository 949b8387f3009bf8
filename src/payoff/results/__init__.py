"""A Result, and how it is shown: in a terminal, as JSON and as a page. Nothing here computes."""
