"""Choosing: who reviews what, which papers are drawn, and which belong together. No Django."""
