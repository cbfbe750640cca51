"""A report’s tables, figures, findings and methods, and the files that hold them. No Django."""
