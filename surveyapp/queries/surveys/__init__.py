"""Reads of where a survey stands, and what awaits its members."""
