"""Many columns as a few components."""
