"""Reading a trial."""
