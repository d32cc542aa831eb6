"""Splitting a run into shards, and merging their results."""
