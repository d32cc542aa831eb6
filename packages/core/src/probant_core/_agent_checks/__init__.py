"""Core's side of an agent check: the page that a model works in, its twin, and turning a pass into a claim."""
