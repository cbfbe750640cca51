"""Writes to what belongs to a person: their links, tokens and digests."""
