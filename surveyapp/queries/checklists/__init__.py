"""Reads of a checklist and its calibration rounds."""
