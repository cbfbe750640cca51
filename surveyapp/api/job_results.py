"""What finished jobs leave. These shapes describe stored results and never filter them, so a later key is optional."""

from typing import Any

from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from rest_framework import serializers

from surveyapp.api.fields import Shape, choice, flag, list_of, map_of, number, text
from surveyapp.exports.deposit.options import RATINGS

_GROUPED = "For an anonymous export."
_RATED = "For ratings under random names."


class ImportProblem(Shape):
    line = number("Null if it concerns the whole file.", allow_null=True)
    message = text()
    skipped = flag("Whether its record was left out. Otherwise it is a warning.")


class PapersImportResult(Shape):
    format = text("What the file was read as.")
    records = number()
    added = number()
    duplicates = number()
    updated = number("Stored papers that a duplicate changed.")
    skipped = number()
    warnings = number()
    problems = ImportProblem(many=True, help_text="Empty once the job's files have expired.")
    likely = number("Likely duplicates that the new papers bring.", required=False)
    sources = map_of(map_of(number()), "By field, how many records each column or tag gave.", required=False)
    encoding = text(required=False)
    missing = list_of(text(), "Of `year` and `venue`, what no record has.", required=False)
    columns = list_of(text(), "Of a table.", required=False)
    left_out = map_of(number(), "For HotCRP: submissions, by reason.", required=False)
    lines = list_of(text(), "For HotCRP: what was done, in sentences.", required=False)


class RatingsImportResult(Shape):
    papers = number()
    papers_added = number()
    papers_unchanged = number()
    reviewers_added = number()
    reviews_submitted = number()
    reviews_drafted = number()
    verdicts = number()
    agreed = number()
    final_labels = number()
    disputes = number()
    warnings = list_of(text())


class ExportGroup(Shape):
    year = text("As the export shows it, as is `venue`.")
    venue = text()
    papers = number()


class ExportReport(Shape):
    papers = number()
    file_name = text()
    bytes = number()
    warnings = list_of(text(), "If there are any, the download needs `confirm`.")
    notes = list_of(text(), "What was left out, pooled or blanked.")
    conflicts = list_of(number(), "The ids of the papers that were hidden from you.")
    read_twice = number("Papers.", required=False)
    read_once = number("Papers.", required=False)
    reading = text("Those two, in a sentence.", required=False)
    k = number(_GROUPED, required=False)
    smallest_group = number(_GROUPED, required=False)
    groups = ExportGroup(many=True, help_text=_GROUPED, required=False)
    papers_by_year = map_of(number(), _GROUPED, required=False)
    pattern = text(f"{_RATED} What a reader of a paper can work out.", required=False)
    unique = number(f"{_RATED} Papers that year, venue and pattern single out.", required=False)
    unique_by_year = number(f"{_RATED} The same without the venue.", required=False)
    alike = number(f"{_RATED} Papers whose look-alikes all share a flaw.", required=False)
    ratings = choice(RATINGS, "For a deposit.", required=False)
    listed = number("For a deposit: the papers in its list.", required=False)


class StoredResult(serializers.DictField):
    """One of these shapes, or null until the job is done."""

    def __init__(self, *shapes: type[Shape], help_text: str) -> None:
        super().__init__(allow_null=True, help_text=help_text)
        self.shapes = shapes


class StoredResultSchema(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class = StoredResult

    def map_serializer_field(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        options = [auto_schema.resolve_serializer(shape, direction).ref for shape in self.target.shapes]
        return {"type": "object", "additionalProperties": {}, "anyOf": [*options, {"type": "null"}]}
