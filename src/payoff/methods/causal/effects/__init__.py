"""Effects where there was no trial: one module for each design."""
