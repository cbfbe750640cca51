"""Evidence on a verdict, the finder that points to it, and the number checks. No Django."""
