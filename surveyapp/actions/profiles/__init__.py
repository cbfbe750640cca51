"""Changing and deleting one’s own account, in every survey that it belongs to."""
