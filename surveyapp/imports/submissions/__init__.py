"""Importing a programme committee’s submissions, members and conflicts from HotCRP."""
