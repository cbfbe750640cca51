"""Writes to papers and their PDFs."""
