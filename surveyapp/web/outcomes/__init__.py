"""Pages for reconciling."""
