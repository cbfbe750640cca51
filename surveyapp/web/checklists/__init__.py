"""Pages about the checklist and its calibration rounds."""
