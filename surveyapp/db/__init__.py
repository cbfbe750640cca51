"""Locks, bulk writes and all raw SQL: whatever differs between SQLite and PostgreSQL."""
