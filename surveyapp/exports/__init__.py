"""What each kind of export holds. `exporting` makes them as jobs."""
