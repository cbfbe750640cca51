"""Reads of a reviewer’s own work."""
