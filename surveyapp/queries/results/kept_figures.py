"""A figure's file, drawn once for all processes and kept until something that it shows changes."""

from surveyapp.queries import kept_files
from surveyapp.reports import drawing
from surveyapp.reports.sketch import Sketch


def file_of(survey_id: int, sketch: Sketch, kind: str) -> bytes:
    return kept_files.made_once(survey_id, (sketch, kind), lambda: drawing.render_sketch(sketch, kind))
