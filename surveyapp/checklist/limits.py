"""How large a checklist and its parts may be."""

MAX_CRITERIA = 500
MAX_LABEL = MAX_CODE = 40
MAX_LABELS = 20
MAX_TEXT = 20_000
# A criterion's code heads a column of the ratings file, beside these.
RESERVED_CODES = ("title", "year", "venue", "doi", "reviewer", "authors", "paper")


MAX_CUE = 300  # characters; a longer cue is ignored


MAX_CUES = 50  # of one criterion; later ones are ignored
