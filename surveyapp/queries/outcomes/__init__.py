"""Reads of revealed pairs and disputes."""
