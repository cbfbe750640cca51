"""The made-up people, papers and surveys of the demo."""
