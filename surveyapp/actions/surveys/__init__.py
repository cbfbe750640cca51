"""Writes to a survey as a whole."""
