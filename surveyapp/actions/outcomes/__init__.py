"""Writes to outcomes: the reveal, and settling disputes."""
