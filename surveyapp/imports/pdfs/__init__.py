"""Importing many PDFs at once."""
