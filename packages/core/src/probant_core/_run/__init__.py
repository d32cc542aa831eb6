"""Puts a run together: its inputs, its target, its checks and its folder."""
