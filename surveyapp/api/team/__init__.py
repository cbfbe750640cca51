"""Routes for members and their conflicts."""
