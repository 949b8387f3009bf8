"""One reader a format. Each is imported only when its format is met."""
