"""Writes to baselines and the published report."""
