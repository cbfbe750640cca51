"""Look up: filling in what papers lack from Crossref, OpenAlex and arXiv, and fetching their PDFs."""
