"""The guard: what a change did to a plan, judged by meaning and not by text."""
