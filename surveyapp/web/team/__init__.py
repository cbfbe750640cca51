"""Pages about members and their conflicts."""
