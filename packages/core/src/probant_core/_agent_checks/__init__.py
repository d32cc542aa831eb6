"""The runner of agent checks: the page that a model works in, its control page, and turning a pass into a claim."""
