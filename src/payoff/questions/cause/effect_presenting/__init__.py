"""What `effect` says and shows for each design."""
