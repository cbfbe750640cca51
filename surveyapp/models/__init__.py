"""Fields and constraints, one module for each subject."""

from surveyapp.models.accounts import Token, User
from surveyapp.models.bulk_edits import BulkEdit, EditedPaper
from surveyapp.models.checklists import Criterion, Wording
from surveyapp.models.committees import FeedbackEdit
from surveyapp.models.connections import Connection, SentComment, SiteToken
from surveyapp.models.documents import Document
from surveyapp.models.evidence import Pointers
from surveyapp.models.history import Event
from surveyapp.models.imports import FirstRecord, PaperImport, RatingsImport, Repeat
from surveyapp.models.jobs import Job, Routine
from surveyapp.models.lookups import Doubt, Lookup
from surveyapp.models.moves import MoveReceipt
from surveyapp.models.outcomes import Outcome
from surveyapp.models.papers import DistinctPair, Paper, Tag, VenueSpelling
from surveyapp.models.results import Baseline, Snapshot
from surveyapp.models.reviews import Calibration, Review, Verdict
from surveyapp.models.screening import Ineligibility, RevealedVote, Sample, Vote, VotePair
from surveyapp.models.site import SiteEvent, SiteSettings
from surveyapp.models.surveys import Survey
from surveyapp.models.team import AuthorAddress, Conflict, Digest, Invitation, Membership

__all__ = [
    "AuthorAddress",
    "Baseline",
    "BulkEdit",
    "Calibration",
    "Conflict",
    "Connection",
    "Criterion",
    "Digest",
    "DistinctPair",
    "Document",
    "Doubt",
    "EditedPaper",
    "Event",
    "FeedbackEdit",
    "FirstRecord",
    "Ineligibility",
    "Invitation",
    "Job",
    "Lookup",
    "Membership",
    "MoveReceipt",
    "Outcome",
    "Paper",
    "PaperImport",
    "Pointers",
    "RatingsImport",
    "Repeat",
    "RevealedVote",
    "Review",
    "Routine",
    "Sample",
    "SentComment",
    "SiteEvent",
    "SiteSettings",
    "SiteToken",
    "Snapshot",
    "Survey",
    "Tag",
    "Token",
    "User",
    "VenueSpelling",
    "Verdict",
    "Vote",
    "VotePair",
    "Wording",
]
