"""How large a checklist and its parts may be."""

MAX_CRITERIA = 500
MAX_LABEL = MAX_CODE = 40
MAX_LABELS = 20
MAX_OPTIONS = 100
MAX_OPTION = 200
MAX_WRITE_IN = 500
MAX_SCORES = 50
MAX_TEXT = 20_000
MAX_CUES = 50  # of one criterion
MAX_CUE = 300
MAX_EXAMPLES = 200  # of one criterion
# A criterion's code heads a column of the ratings file, beside these.
RESERVED_CODES = ("title", "year", "venue", "doi", "reviewer", "authors", "paper")
