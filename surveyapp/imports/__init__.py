"""Bringing files into a survey. Each kind of import plans, then stores."""
