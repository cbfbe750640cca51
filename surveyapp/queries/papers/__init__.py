"""Reads of papers and their PDFs."""
