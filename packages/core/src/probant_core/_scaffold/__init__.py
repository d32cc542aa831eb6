"""Sets a project up for coding agents, and holds the guide."""
