"""An edition’s live connection to its HotCRP site: its token, and the jobs that use it."""
