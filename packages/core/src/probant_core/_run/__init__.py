"""The way of a run, from its options to its folder. docs/architecture.md follows one claim through it."""
