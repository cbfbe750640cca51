from enum import StrEnum
from typing import TypeAlias

from django.db import models
from django.utils import timezone


class EventKind(StrEnum):
    """The API and exports show these values, so one that was released never changes."""

    ACCEPTED = "accepted"
    ACCOUNT_CHANGED = "account-changed"
    ACCOUNT_DELETED = "account-deleted"
    ACCOUNT_DISABLED = "account-disabled"
    ACCOUNT_ENABLED = "account-enabled"
    ARBITER_APPOINTED = "arbiter-appointed"
    ARBITER_CALLED = "arbiter-called"
    ASSIGNED = "assigned"
    BASELINE_ADDED = "baseline-added"
    BASELINE_REMOVED = "baseline-removed"
    BULK_EDIT_UNDONE = "bulk-edit-undone"
    CALIBRATION_CLOSED = "calibration-closed"
    CALIBRATION_DISCARDED = "calibration-discarded"
    CALIBRATION_JOINED = "calibration-joined"
    CALIBRATION_STARTED = "calibration-started"
    CHECKLIST_EDITED = "checklist-edited"
    CHECKLIST_REORDERED = "checklist-reordered"
    COMMENTED = "commented"
    CONFLICT_ACCEPTED = "conflict-accepted"
    CONFLICT_ADDED = "conflict-added"
    CONFLICT_LIFTED = "conflict-lifted"
    CRITERION_ADDED = "criterion-added"
    CRITERION_EDITED = "criterion-edited"
    CRITERION_RESTORED = "criterion-restored"
    CRITERION_RETIRED = "criterion-retired"
    DECIDED = "decided"
    EXPORTED = "exported"
    FEEDBACK_EDITED = "feedback-edited"
    FINAL_IMPORTED = "final-imported"
    FINALS_IMPORTED = "finals-imported"
    FIND_DISMISSED = "find-dismissed"
    FOLLOWED_UP = "followed-up"
    FRESH_REVIEW = "fresh-review"
    GATE_OPENED = "gate-opened"
    HANDED_BACK = "handed-back"
    HOTCRP_CONNECTED = "hotcrp-connected"
    HOTCRP_DISCONNECTED = "hotcrp-disconnected"
    HOTCRP_SENT = "hotcrp-sent"
    IMPORT_UNDONE = "import-undone"
    INELIGIBILITY_DROPPED = "ineligibility-dropped"
    INELIGIBILITY_RAISED = "ineligibility-raised"
    INVITED = "invited"
    JOINED = "joined"
    LOAD_CHANGED = "load-changed"
    MEMBER_LINKED = "member-linked"
    MEMBER_REMOVED = "member-removed"
    MEMBER_RESTORED = "member-restored"
    MEMBERS_ADDED = "members-added"
    NOT_DUPLICATES = "not-duplicates"
    PAPER_ADDED = "paper-added"
    PAPER_CANDIDATE = "paper-candidate"
    PAPER_EDITED = "paper-edited"
    PAPER_EXCLUDED = "paper-excluded"
    PAPER_INCLUDED = "paper-included"
    PAPERS_DELETED = "papers-deleted"
    PAPERS_IMPORTED = "papers-imported"
    PAPERS_MERGED = "papers-merged"
    PDF_ATTACHED = "pdf-attached"
    PROPOSED = "proposed"
    RATINGS_IMPORTED = "ratings-imported"
    REOPENED = "reopened"
    REPORT_PUBLISHED = "report-published"
    REPORT_WITHDRAWN = "report-withdrawn"
    PUBLIC_LINK_MADE = "public-link-made"
    PUBLIC_LINK_REVOKED = "public-link-revoked"
    RESET_LINK_MADE = "reset-link-made"
    REVEALED = "revealed"
    REVIEWS_IMPORTED = "reviews-imported"
    ROLE_CHANGED = "role-changed"
    SAMPLE_DRAWN = "sample-drawn"
    SAMPLE_PUT_BACK = "sample-put-back"
    SAMPLE_REFILLED = "sample-refilled"
    SCREENING_SET_UP = "screening-set-up"
    SECOND_FACTOR_REMOVED = "second-factor-removed"
    SECOND_SEAT_ADDED = "second-seat-added"
    SECOND_SEAT_REMOVED = "second-seat-removed"
    SETTINGS_CHANGED = "settings-changed"
    SUBMITTED = "submitted"
    SURVEY_CLOSED = "survey-closed"
    SURVEY_COPIED = "survey-copied"
    SURVEY_CREATED = "survey-created"
    SURVEY_PURGED = "survey-purged"
    SURVEY_REOPENED = "survey-reopened"
    TAKEN_BACK = "taken-back"
    UNASSIGNED = "unassigned"
    VENUE_MERGE_REMOVED = "venue-merge-removed"
    VERDICT_SAVED = "verdict-saved"
    VOTED = "voted"
    VOTE_RECONSIDERED = "vote-reconsidered"
    VOTE_TAKEN_BACK = "vote-taken-back"
    VOTES_REVEALED = "votes-revealed"


class Event(models.Model):
    """One line of history, read as “<actor> <text>”. It never holds an unrevealed label, note or quote."""

    Kind: TypeAlias = EventKind

    class Audience(models.TextChoices):
        ACTOR = "actor"
        CHAIRS = "chairs"
        PAPER = "paper"  # chairs, and the paper's reviewers and arbiter

    survey = models.ForeignKey("Survey", models.CASCADE, related_name="events")
    paper = models.ForeignKey("Paper", models.CASCADE, null=True, blank=True, related_name="events")
    outcome = models.ForeignKey("Outcome", models.CASCADE, null=True, blank=True, related_name="events")
    actor = models.ForeignKey("Membership", models.CASCADE, related_name="+")
    # Names stay out of `text`, where "{subject}" stands for this member, so that an arbiter can be shown aliases.
    subject = models.ForeignKey("Membership", models.CASCADE, null=True, blank=True, related_name="+")
    kind = models.CharField(max_length=40)
    text = models.TextField()
    note = models.TextField(blank=True)  # the actor's own words: a reason or a comment
    audience = models.CharField(max_length=6, choices=Audience, default=Audience.CHAIRS)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
