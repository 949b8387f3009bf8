"""What an audit says and shows."""
