"""Routes for the checklist and its calibration rounds."""
