"""Writes to a survey’s members and their conflicts."""
