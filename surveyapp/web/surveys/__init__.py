"""Pages about a survey as a whole."""
