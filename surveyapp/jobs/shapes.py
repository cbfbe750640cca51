"""What each kind of job is given, and what it leaves. Jobs outlive a release, so a key that is added is optional."""

from typing import Any, Literal, NotRequired, TypedDict


class EvidenceParams(TypedDict):
    paper: int | None  # None for the whole survey


class DepositOptions(TypedDict):
    ratings: str
    authors: list[str]
    licence: str


class ExportParams(TypedDict):
    kind: str
    format: str
    k: int
    year: int | None
    venue: str
    chair_only: NotRequired[bool]  # HotCRP tags that only its chairs see
    deposit: NotRequired[DepositOptions]


class ExportResult(TypedDict):
    """Beside these it has the keys of its kind's risk report."""

    papers: int
    warnings: list[str]
    conflicts: list[int]  # the papers that were hidden from its member
    file_name: str
    bytes: int


class LookUpParams(TypedDict):
    pdfs: bool


class LookUpResult(TypedDict):
    """It grows as the job goes, and is where its next turn begins."""

    total: int
    done: int
    last: int  # the id of the last paper that was done
    filled: int  # papers that gained a detail
    pdfs: int
    failures: dict[str, int]  # in a row, by service or host
    given_up: dict[str, str]  # why, by service or host
    stopped: bool


class ReferencesParams(TypedDict):
    file_name: str
    year: int | None  # like the venue, for records that have none
    venue: str
    columns: NotRequired[list[list[str]]]  # pairs of a table's column and its meaning
    preview: NotRequired[int]  # the job that was confirmed
    likely: NotRequired[int | None]  # the likely duplicates that it counted


class ReferencesResult(TypedDict):
    format: str
    records: int
    added: int
    duplicates: int
    skipped: int
    warnings: int
    updated: int
    likely: NotRequired[int]
    sources: NotRequired[dict[str, dict[str, int]]]  # by field, the records that each column or tag gave
    encoding: NotRequired[str]
    missing: NotRequired[list[str]]  # of year and venue, what no record has
    columns: NotRequired[list[str]]  # to choose from. A preview that failed may have these alone


class Shown(TypedDict):
    """What the preview of a HotCRP import or sync said. It keeps this under the key `shown` of its result."""

    digest: str  # of all but the PDFs
    pdfs: list[str]  # the versions that get one


class SubmissionsParams(ReferencesParams):
    finals: bool
    new_edition: NotRequired[bool]  # even if another edition has the same ids and titles
    answers: NotRequired[int]  # the job that asked about the edition, or was the preview
    shown: NotRequired[Shown]  # what was confirmed. A preview has it if that no longer held


class SyncParams(SubmissionsParams):
    """Like every job's parameters, these never hold the token."""

    connection: int
    site: str
    dry_run: bool


class EditionQuestion(TypedDict):
    """Left by a HotCRP import that failed because this edition has the file's ids and titles."""

    venue: str
    year: int
    matches: int


class SubmissionsResult(ReferencesResult):
    left_out: dict[str, int]  # by reason
    lines: list[str]


class Effort(TypedDict):
    """What a job that talks to HotCRP keeps under the key `effort` of its result, between its turns."""

    requests: int
    failures: int  # in a row
    pauses: int  # that the site asked for, in a row
    not_before: float  # seconds since 1970


class PdfQueue(TypedDict):
    """What a sync keeps under the key `pdfs` of its result, once the papers are stored."""

    wanted: list[tuple[str, bool, str, int]]  # submission id, whether it is the final PDF, name, submitted paper
    hidden: list[int]  # the papers on which the member had a conflict by then
    done: int
    attached: int
    follow_ups: int
    unwanted: int
    warnings: list[str]


class SendingParams(TypedDict):
    connection: int
    site: str
    tags: str  # "chairs", "plain", or empty for none
    feedback: bool
    dry_run: bool
    answers: NotRequired[int]  # the dry run


class PaperToSend(TypedDict):
    paper: int
    submission_id: str
    tags: dict[str, int]  # a count of zero removes the tag
    comment: str  # a `Fate`, or empty
    digest: str  # of the feedback
    notes: list[str]
    refused: NotRequired[bool]  # HotCRP would not take it


class SendingResult(TypedDict):
    papers: list[PaperToSend]
    done: int  # papers whose feedback has had its turn
    tags_sent: NotRequired[bool]
    notes: list[str]


class RatingsParams(TypedDict):
    mapping: dict[str, Any] | None  # None for the guessed one
    name: NotRequired[str]  # of the file


class RatingsPreviewParams(TypedDict):
    upload: int  # the job that holds the file
    mapping: dict[str, Any]


class FoundPapers(TypedDict):
    count: int
    first: list[dict[str, Any]]


class RatingsPreview(TypedDict, total=False):
    """It has the first two keys, or the others."""

    problems: list[str]
    has_more_problems: bool
    totals: dict[str, int]
    warnings: list[str]
    reviewers: list[dict[str, Any]]
    adds_members: bool
    added: FoundPapers
    joined: FoundPapers


class PublishingParams(TypedDict):
    confirmed: bool
    team_only: bool


class ReportPreviewResult(TypedDict):
    conflicts: list[int]  # the papers that were hidden from its member


class InvitationsParams(TypedDict):
    invitations: list[tuple[int, int]]  # the link that the chair was shown, and whom it invites
    due_at: str  # which its links have until this job, or the routine, tries them


class PdfChoiceParams(TypedDict):
    upload: int  # the job that matched the files
    choices: list[tuple[int, int]]  # a file's number, and its paper
    replaces: NotRequired[list[tuple[int, str]]]  # a paper, and the SHA-256 of the PDF that the chair saw on it


class PdfFile(TypedDict):
    number: int
    name: str
    outcome: Literal["attached", "doubtful", "unreadable"]
    reason: str
    paper: NotRequired[int]
    suggestions: NotRequired[list[int]]
    opening: NotRequired[str]


class PdfsResult(TypedDict):
    files: list[PdfFile]
