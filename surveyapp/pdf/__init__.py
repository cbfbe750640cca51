"""A PDF’s pages, words and images. No Django."""
