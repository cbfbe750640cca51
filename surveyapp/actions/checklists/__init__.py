"""Writes to a checklist and its calibration rounds."""
