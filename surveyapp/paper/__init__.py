"""How a paper is described, and when two descriptions mean the same. No Django."""
