"""Writing a finished run to its folder, and reading it back."""
