"""The way in for background work: Celery’s tasks, and handing jobs to them."""
