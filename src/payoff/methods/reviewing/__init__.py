"""Review a project's proposal before money is spent."""
