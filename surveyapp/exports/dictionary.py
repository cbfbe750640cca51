"""The column dictionary of the full export, and of the criteria's columns in any."""

from surveyapp.checklist.kinds import kind_of
from surveyapp.checklist.types import CriterionSpec
from surveyapp.evidence.items import KINDS
from surveyapp.formats.package import Field
from surveyapp.models import Membership, Outcome, Paper

_PAPER = Field("paper", "The paper's number in this survey", "integer")
_OUTCOME = Field("outcome", "The outcome's number", "integer")
_CRITERION = Field("criterion", "The criterion's code")
_REVISION = Field("revision", "The criterion's revision; `wordings` has the earlier ones", "integer")
_SEAT = Field("seat", "1 for the first seat, 2 for the second", "integer")
_REVIEWER = Field("reviewer", "The reviewer's name")
_TITLE = Field("title", "The paper's title")
_YEAR = Field("year", "The year of publication or submission", "integer")
_VENUE = Field("venue", "The conference or journal")
_DOI = Field("doi", "The DOI, in lower case")
_HOW = "; ".join(f"{how.value}: {how.label}" for how in Outcome.How)
_CELLS = {  # by kind
    "choice": "One of: {options}",
    "choices": "Any of these, with semicolons between them: {options}",
    "number": "A number{unit}, or 'not reported'",
    "text": "Free text. A final cell keeps both reviewers' texts, with a blank line between them",
}

ABOUT_RATINGS = (
    "The current labels of every revealed paper that is included, in the format that Second Reader imports. "
    "An empty final label is a dispute, unless the criterion's gate is closed or in dispute. "
    "A paper that awaits a recheck has no final row. A paper read once has one row, whose answers are final, "
    "and a final row only if one of them was changed afterwards."
)
CITATION = (_TITLE, _YEAR, _VENUE, _DOI)
RATINGS = (*CITATION, _PAPER, Field("reviewer", "Who held the seat at the last reveal, or `final`"))

TABLES: dict[str, tuple[str, tuple[Field, ...]]] = {
    "papers": (
        "Every paper, also candidates and excluded ones.",
        (
            _TITLE,
            Field("authors", "Separated by semicolons"),
            *(_YEAR, _VENUE, _DOI),
            Field("url", "Where the paper can be found"),
            Field("abstract", "The abstract"),
            Field("submission_id", "Its number in the submission system"),
            Field("decision", "The programme committee's decision"),
            Field("tags", "Separated by semicolons"),
            Field("status", "Whether it is in the sample", allowed=tuple(Paper.Status.values)),
            Field("exclusion_reason", "Why it was excluded"),
            Field("state", "How far its review has come", allowed=tuple(Paper.State.values)),
            Field("arbiter", "Who was asked to settle its disputes"),
            Field("follows", "For a final version, the number of the submitted one", "integer"),
            _PAPER,
            Field("seats", "How many reviewers are to read it: 1 or 2", "integer"),
        ),
    ),
    "reviews": (
        "Who holds or held each seat.",
        (
            *(_PAPER, _SEAT, _REVIEWER),
            Field("imported", "Whether verdicts came from a file, and so were not blinded here", "boolean"),
            Field("saw_pointers", "Whether the evidence finder was on when it was submitted", "boolean"),
            Field("submitted_at", "Empty for a draft", "datetime"),
            Field("ended_at", "When the reviewer left the paper", "datetime"),
        ),
    ),
    "outcomes": (
        "Every revealed pair, with both verdicts and their notes. A label is an answer of any kind, written as in "
        "`ratings`. A seat's columns are empty if nobody held it, or if its reviewer was not asked.",
        (
            *(_OUTCOME, _PAPER, _CRITERION, _REVISION),
            Field(
                "current",
                "False after a recheck or fresh review, or once its gate closed or its criterion retired",
                "boolean",
            ),
            *(
                Field(f"{seat}_{name}", f"The {seat} seat's {meaning}")
                for seat in ("first", "second")
                for name, meaning in (("reviewer", "reviewer"), ("label", "independent label"), ("note", "note"))
            ),
            Field("final_label", "Empty in a dispute, and where a gate holds the criterion back"),
            Field(
                "how", f"How the final label was reached; empty in a dispute. {_HOW}", allowed=tuple(Outcome.How.values)
            ),
            Field("proposed_label", "In a dispute, the proposal on the table"),
            Field("reason", "The reason for the final label or the proposal"),
        ),
    ),
    "evidence": (
        "The quotes, regions and number checks on the verdicts of `outcomes`.",
        (
            *(_OUTCOME, _PAPER, _CRITERION, _SEAT),
            Field("kind", "A quote from the paper, a region of a page, or a number check", allowed=KINDS),
            Field("page", "A quote's or region's page in the PDF", "integer"),
            Field("text", "The quote, the region's name, or the check's result"),
            Field("box", "A region's left, top, right and bottom, in points from the page's top left"),
            Field("pdf", "The SHA-256 of the PDF that a region is cut from"),
        ),
    ),
    "calibration": (
        "The submitted verdicts of closed calibration rounds. They count in no result.",
        (
            Field("round", "The round's name"),
            *(_PAPER, _REVIEWER, _CRITERION, _REVISION),
            Field("label", "The label chosen"),
            Field("note", "The reviewer's note"),
            Field("evidence", "Quotes, names of regions and number checks, each on a new line"),
        ),
    ),
    "history": (
        "Who did what, with the threads of disputes.",
        (
            Field("time", "When it happened", "datetime"),
            Field("actor", "Who did it"),
            Field("text", "What they did"),
            Field("kind", "The same, as a fixed word"),
            Field("note", "Their reason or comment"),
            *(_PAPER, _OUTCOME),
        ),
    ),
    "members": (
        "The team, past and present. Where two share a name, a number follows it.",
        (
            Field("name", "The name that the other tables use"),
            Field("email", "Where they were invited"),
            Field("role", "Their role", allowed=tuple(Membership.Role.values)),
            Field("removed_at", "When they left", "datetime"),
        ),
    ),
    "conflicts": ("Conflicts of interest.", (_PAPER, Field("member", "The member's name"))),
    "wordings": (
        "Earlier revisions of criteria, and retired criteria. The current ones are in `checklist.toml`.",
        (
            *(_CRITERION, _REVISION),
            Field("until", "When it was replaced or retired", "datetime"),
            Field("wording", "The criterion's texts, kind, answers and gate, as JSON"),
        ),
    ),
}


def criterion_field(criterion: CriterionSpec, write_in: str = "its text") -> Field:
    """A criterion's column in a table of ratings."""
    kind, sentences = kind_of(criterion), [criterion.name]
    if cell := _CELLS.get(kind.name):
        unit = f" in {criterion.unit}" if criterion.unit else ""
        sentences.append(cell.format(options="; ".join(criterion.options), unit=unit))
    if criterion.other:
        sentences.append(f"A write-in is 'other: {write_in}'")
    if gate := criterion.asked_if:
        sentences.append(f"Empty if not asked: it is asked if {gate.code} is {' or '.join(gate.answers)}")
    is_open_ended = criterion.other or kind.takes_several
    return Field(criterion.code, ". ".join(sentences), allowed=() if is_open_ended else tuple(kind.categories))
