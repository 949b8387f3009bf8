"""What `anomalies` says and shows."""
