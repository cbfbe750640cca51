"""Reads behind the live results and the published report."""
