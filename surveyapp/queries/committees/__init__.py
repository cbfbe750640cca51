"""Reads for a programme committee: the quality board, the trend and feedback."""
