"""The deposit: one ZIP file for an archive such as Zenodo or OSF, from which a reader can check a survey."""
