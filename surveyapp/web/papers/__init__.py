"""Pages about papers and their PDFs."""
