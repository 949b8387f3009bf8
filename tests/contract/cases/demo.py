"""The demo takes no table and no option."""
