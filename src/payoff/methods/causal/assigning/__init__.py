"""Planning a trial, and putting people in its arms."""
