"""Importing papers from reference files and tables."""
