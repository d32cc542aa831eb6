"""Pull requests: the comment, what a job shows, and the workflows.

Import the module that you need: nothing is gathered here, so a run under Actions loads neither httpx nor Jinja for it.
"""
