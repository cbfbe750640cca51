"""Importing verdicts and final labels from spreadsheets."""
