"""Guesses how a project's app starts. It only reads files: none of the project's code is run."""
