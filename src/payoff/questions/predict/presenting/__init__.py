"""What several questions that predict say and show alike."""
