"""Who may see and do what. Every page, API route, mail and export starts from these querysets."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar, cast

from allauth.mfa.models import Authenticator
from django.contrib.auth.models import AnonymousUser
from django.db.models import BigIntegerField, Exists, F, Model, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.http import Http404

from surveyapp.errors import Forbidden, Refused, SecondFactorNeeded
from surveyapp.models import (
    Calibration,
    Conflict,
    Criterion,
    Document,
    Event,
    FeedbackEdit,
    Ineligibility,
    Job,
    Membership,
    Outcome,
    Paper,
    Review,
    SiteSettings,
    Snapshot,
    Survey,
    User,
    Verdict,
    Vote,
    VotePair,
)
from surveyapp.models.checklists import CriterionQuerySet
from surveyapp.models.outcomes import OutcomeQuerySet
from surveyapp.models.reviews import ReviewQuerySet

Row = TypeVar("Row", bound=Model)


def one_or_404(rows: QuerySet[Row], **lookup: object) -> Row:
    """What a person may not see answers exactly like what does not exist."""
    for row in rows.filter(**lookup).order_by()[:1]:
        return row
    raise Http404


# The site


def site_manager_or_404(user: User | AnonymousUser) -> User:
    """Whoever runs the site from its pages. Unlike `operator`, they have no place in any survey by that."""
    if not (user.is_authenticated and user.is_active and user.manages_site):
        raise Http404
    return user


def only_chosen_create() -> bool:
    return SiteSettings.objects.filter(only_chosen_create=True).exists()


def may_create_surveys(user: User) -> bool:
    return user.manages_site or user.chosen_to_create or not only_chosen_create()


def require_survey_creator(user: User) -> None:
    if not may_create_surveys(user):
        raise Forbidden("On this site only chosen people create surveys. Ask whoever runs it.")


# The second factor


def second_factor_since(user: User) -> datetime | None:
    factor = Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP).first()
    return factor.created_at if factor else None


def without_second_factor(members: QuerySet[Membership]) -> QuerySet[Membership]:
    with_factor = Authenticator.objects.filter(type=Authenticator.Type.TOTP).values("user")
    return members.filter(user__isnull=False).exclude(user__in=with_factor)


def lacks_second_factor(user: User) -> bool:
    """Turning one on ends the sessions from before it. A token from before it lives on, and does not count."""
    since, token = second_factor_since(user), user.token_in_use
    return since is None or (token is not None and token.created_at < since)


def is_shut_out(user: User, survey: Survey) -> bool:
    return survey.require_second_factor and lacks_second_factor(user)


def require_second_factor(user: User, survey: Survey) -> None:
    if is_shut_out(user, survey):
        step = "Set it up under “My account”" + (", then make a new token." if user.token_in_use else ".")
        raise SecondFactorNeeded(f"“{survey}” requires a second factor of its members. {step}")


def requiring_second_factor(user: User) -> QuerySet[Survey]:
    return Survey.objects.filter(members__in=memberships(user), require_second_factor=True).order_by("name")


# Members


def memberships(user: User | AnonymousUser) -> QuerySet[Membership]:
    """Also in the surveys that they are shut out of. What shows a survey's data starts from one of the next four."""
    if not user.is_authenticated:
        return Membership.objects.none()
    return Membership.objects.filter(user=user, removed_at=None).select_related("survey")


def open_memberships(user: User) -> QuerySet[Membership]:
    places = memberships(user)
    return places.filter(survey__require_second_factor=False) if lacks_second_factor(user) else places


def member_or_404(user: User | AnonymousUser, slug: str) -> Membership:
    return _admitted(user, one_or_404(memberships(user), survey__slug=slug))


def chair_or_404(user: User | AnonymousUser, slug: str) -> Membership:
    return _admitted(user, one_or_404(memberships(user), survey__slug=slug, role=Membership.Role.CHAIR))


def screener_or_404(user: User | AnonymousUser, slug: str) -> Membership:
    return _admitted(user, one_or_404(memberships(user).exclude(role=Membership.Role.OBSERVER), survey__slug=slug))


def _admitted(user: User | AnonymousUser, member: Membership) -> Membership:
    require_second_factor(cast(User, user), member.survey)
    return member


def operator(slug: str) -> Membership:
    """Who commands act as: a chair with no conflicts."""
    operators = Membership.objects.filter(is_operator=True, survey__deleted_at=None)
    member = operators.select_related("survey").filter(survey__slug=slug).first()
    if member is None:
        known = ", ".join(Survey.objects.order_by("slug").values_list("slug", flat=True)) or "none yet"
        raise Refused(f"There is no survey “{slug}”. Surveys here: {known}.")
    return member


def team(member: Membership) -> QuerySet[Membership]:
    require_chair(member)
    return Membership.objects.team().filter(survey_id=member.survey_id)


def other_chairs(member: Membership) -> QuerySet[Membership]:
    """The survey's other chairs who can sign in."""
    chairs = Membership.objects.team().filter(survey_id=member.survey_id, role=Membership.Role.CHAIR)
    return chairs.filter(user__is_active=True).exclude(pk=member.pk)


def require_chair(member: Membership) -> None:
    if not member.is_chair:
        raise Forbidden("Only a chair can do this. Ask one of the survey’s chairs.")


def criteria(member: Membership) -> CriterionQuerySet:
    """Every member sees the checklist, with its retired criteria."""
    return Criterion.objects.filter(survey_id=member.survey_id)


# Conflicts


_BOUND = ("paper", "paper__follows", "paper__follow_up", "paper__duplicates")
_remembered: ContextVar[dict[int, frozenset[int]]] = ContextVar("conflicts by member")


def conflict_pairs(conflicts: QuerySet[Conflict]) -> Iterator[tuple[int, int]]:
    """(member id, paper id) for all that these conflicts bind: one on a main version binds every version."""
    for member_id, *paper_ids in conflicts.values_list("member", *_BOUND):
        yield from ((member_id, paper_id) for paper_id in paper_ids if paper_id is not None)


def main_versions(papers: QuerySet[Paper]) -> dict[int, int]:
    """Paper id -> the submitted paper that it follows or was merged into, or else itself."""
    return dict(papers.values_list("pk", Coalesce("merged_into", "follows", "pk", output_field=BigIntegerField())))


def on_versions_of(*paper_ids: int) -> Q:
    """Selects the conflicts that bind these papers."""
    related = Paper.objects.filter(pk__in=paper_ids).values_list("pk", "follows", "follow_up", "merged_into")
    return Q(paper__in={pk for row in related for pk in row if pk})


def conflicted_ids(member: Membership) -> frozenset[int]:
    remembered = _remembered.get({})
    if member.pk not in remembered:
        pairs = conflict_pairs(Conflict.objects.filter(member=member.pk))
        remembered[member.pk] = frozenset(paper_id for _, paper_id in pairs)
    return remembered[member.pk]


@contextmanager
def remembering_conflicts() -> Iterator[None]:
    """Around a request or a job, so that all the rules here ask the database once. Outside, each asks afresh."""
    outer = _remembered.set({})
    try:
        yield
    finally:
        _remembered.reset(outer)


def forget_conflicts() -> None:
    """Makes the next rule ask again. Needed after taking a survey's lock, and after changing conflicts."""
    _remembered.get({}).clear()


def left_out_count(member: Membership) -> int:
    """How many papers the member's figures leave out. No filter or status changes it, which would tell about them."""
    hidden = conflicted_ids(member)
    return Paper.objects.filter(pk__in=hidden, follows=None, merged_into=None).count() if hidden else 0


def conflicted_titles(member: Membership) -> list[tuple[int, str]]:
    """Id and title, all that a member may know of the papers they have a conflict on. Not even its versions."""
    papers = Paper.objects.filter(pk__in=conflicted_ids(member), follows=None, merged_into=None)
    return list(papers.order_by("title").values_list("pk", "title"))


def conflicts(member: Membership) -> QuerySet[Conflict]:
    """One's own, and for a chair everyone's on the papers that they may see."""
    mine = Q(member=member)
    return Conflict.objects.filter(mine | Q(paper__in=_unconflicted(member)) if member.is_chair else mine)


def _unconflicted(member: Membership) -> QuerySet[Paper]:
    return Paper.objects.filter(_is_unconflicted(member))


def _is_unconflicted(member: Membership, paper: str = "") -> Q:
    """`paper` is the path from another model, such as "paper__".

    That makes a join. Given `paper__in=` a subquery, SQLite would list all the survey's papers to find one row.
    """
    conflicted = conflicted_ids(member)
    in_survey = Q((f"{paper}survey", member.survey_id))
    return in_survey & ~Q((f"{paper}pk__in", conflicted)) if conflicted else in_survey


# Papers


def papers(member: Membership) -> QuerySet[Paper]:
    """Papers whose description and PDF the member may see."""
    return Paper.objects.filter(_is_open_through(member, Review.objects.ongoing()))


def judged_papers(member: Membership) -> QuerySet[Paper]:
    """Papers whose outcomes and history the member may see. A calibration review does not give that."""
    return Paper.objects.filter(_is_judged(member))


def _is_judged(member: Membership, paper: str = "") -> Q:
    return _is_open_through(member, Review.objects.seated(), paper)


def _is_open_through(member: Membership, reviews: ReviewQuerySet, paper: str = "") -> Q:
    if member.is_chair:
        return _is_unconflicted(member, paper)
    mine = Q((f"{paper}pk__in", reviews.filter(reviewer=member).values("paper"))) | Q((f"{paper}arbiter", member.pk))
    return _is_unconflicted(member, paper) & mine & Q((f"{paper}status", Paper.Status.INCLUDED))


def paper_or_404(member: Membership, paper_id: int) -> Paper:
    return one_or_404(papers(member), pk=paper_id)


def document_or_404(member: Membership, paper_id: int) -> Document:
    readable = papers(member) | candidates(member)
    return one_or_404(Document.objects.filter(paper__in=readable.filter(pk=paper_id)))


def candidates(member: Membership) -> QuerySet[Paper]:
    """Papers that the member may screen, from their description and PDF."""
    if member.role == Membership.Role.OBSERVER:
        return Paper.objects.none()
    return _unconflicted(member).filter(status=Paper.Status.CANDIDATE)


def screening_papers(member: Membership) -> QuerySet[Paper]:
    """Candidates, and papers that were candidates until a member decided."""
    if member.role == Membership.Role.OBSERVER:
        return Paper.objects.none()
    return _unconflicted(member).filter(Q(status=Paper.Status.CANDIDATE) | Q(screened_by__isnull=False))


def with_verdicts(papers: QuerySet[Paper]) -> QuerySet[Paper]:
    """Those that anybody has begun to judge. It says that there is work, and nothing of what it is."""
    begun = Exists(Verdict.objects.filter(review__paper=OuterRef("pk")))
    return papers.filter(begun | Exists(Outcome.objects.filter(paper=OuterRef("pk"))))


def hidden_fields(member: Membership) -> list[str]:
    """What the member may not see of a paper that they may see. A DOI or a link leads to the authors."""
    if member.is_chair:
        return []
    return ["decision", "tags", *(["authors", "doi", "url"] if member.survey.hide_authors else [])]


# Votes and eligibility


def own_votes(member: Membership) -> QuerySet[Vote]:
    """The member's votes that wait for a second: the only way to read an unrevealed vote."""
    return Vote.objects.filter(screener=member, lapsed=False, paper__in=candidates(member))


def vote_pairs(member: Membership) -> QuerySet[VotePair]:
    """Revealed votes, for their two screeners and for chairs."""
    if member.role == Membership.Role.OBSERVER:
        return VotePair.objects.none()
    pairs = VotePair.objects.filter(_is_unconflicted(member, "paper__"))
    return pairs if member.is_chair else pairs.filter(pk__in=pairs.filter(sides__screener=member))


def differences(member: Membership) -> QuerySet[VotePair]:
    return vote_pairs(member).filter(state=VotePair.State.OPEN, paper__status=Paper.Status.CANDIDATE)


def ineligibilities(member: Membership) -> QuerySet[Ineligibility]:
    """Those that wait for confirmation. Where only a share is read twice, another's would give that share away."""
    waiting = Ineligibility.objects.filter(
        _is_judged(member, "paper__"), confirmed=False, paper__status=Paper.Status.INCLUDED
    )
    return waiting.filter(Q(raised_by=member) | ~Q(paper__in=seats_hidden(member)))


# Reviews and verdicts


def own_reviews(member: Membership) -> ReviewQuerySet:
    """A conflict or a removal ends a review in the same transaction, so one that has not ended is one to see."""
    return Review.objects.filter(reviewer=member, ended_at=None, paper__status=Paper.Status.INCLUDED)


def own_review_or_404(member: Membership, review_id: int) -> Review:
    return one_or_404(own_reviews(member).select_related("paper", "calibration"), pk=review_id)


def own_verdicts(member: Membership, review: Review) -> QuerySet[Verdict]:
    """The member's verdicts on the checklist as it is now: the only way to read unrevealed work."""
    if review.reviewer_id != member.pk:
        raise Http404
    return Verdict.objects.filter(review=review, revision=F("criterion__revision"), criterion__retired_at=None)


def verdicts_to_import_against(member: Membership) -> QuerySet[Verdict]:
    """What a ratings import must not contradict. It may never show one, nor react to the label of an unrevealed
    one that was entered in the product."""
    require_chair(member)
    reviews = Review.objects.ever_seated().filter(paper__in=_unconflicted(member))
    return Verdict.objects.filter(review__in=reviews, revision=F("criterion__revision"), criterion__retired_at=None)


def calibrations(member: Membership) -> QuerySet[Calibration]:
    if member.role == Membership.Role.OBSERVER:
        return Calibration.objects.none()
    return Calibration.objects.filter(survey_id=member.survey_id)


def calibration_reviews(member: Membership, calibration: Calibration) -> ReviewQuerySet:
    """The reviews that count in a round, on its papers that the member chairs or took part in."""
    counting = Q(ended_at=None) | Q(ended_at__gt=calibration.closed_at) if calibration.closed_at else Q(ended_at=None)
    reviews = calibration.reviews.filter(counting, paper__in=_unconflicted(member))
    if member.is_chair:
        return reviews
    return reviews.filter(paper__in=own_reviews(member).filter(calibration=calibration).values("paper"))


def calibration_verdicts(member: Membership, calibration: Calibration) -> QuerySet[Verdict]:
    """Who chose what in a closed round: submitted answers, on the checklist as it was then."""
    if calibration.closed_at is None:
        return Verdict.objects.none()
    asked = Q(pk=None)
    for revision in {revision for _, revision in calibration.revisions}:
        asked |= Q(revision=revision, criterion__in=[pk for pk, its in calibration.revisions if its == revision])
    submitted = Q(review__submitted_at__isnull=False) | Q(stands=True)
    return Verdict.objects.filter(asked, submitted, hidden=False, review__in=calibration_reviews(member, calibration))


# Outcomes


def outcomes(member: Membership) -> OutcomeQuerySet:
    """Current outcomes. Their `first_verdict` and `second_verdict` are the only way to another's verdict."""
    return Outcome.objects.current().filter(_is_judged(member, "paper__"))


def outcomes_ever(member: Membership) -> OutcomeQuerySet:
    """Current outcomes, and those of retired criteria, earlier revisions and earlier reviews."""
    return Outcome.objects.filter(_is_judged(member, "paper__")).exclude(paper__in=_reading_blind(member))


def _reading_blind(member: Membership) -> QuerySet[Paper]:
    """A fresh review is blind to the earlier one, until its own reveal."""
    return Paper.objects.filter(pk__in=Review.objects.seated().filter(reviewer=member).values("paper"), revealed=False)


def seats_hidden(member: Membership) -> QuerySet[Paper]:
    """Papers of which the member may not learn whether a second reviewer reads them, since they have yet to submit."""
    if not member.survey.hides_seats:
        return Paper.objects.none()
    unread = Review.objects.seated().filter(reviewer=member, submitted_at=None, sent_back=False)
    return Paper.objects.filter(pk__in=unread.values("paper"), revealed=False)


def second_readings(member: Membership) -> QuerySet[Paper]:
    """Papers that the member reads blind after another's review of them was revealed."""
    if not member.survey.hides_seats:
        return Paper.objects.none()
    firsts = Review.objects.filter(revealed_alone=True).exclude(reviewer=member)
    return _reading_blind(member).filter(pk__in=firsts.values("paper"))


def kept_from_earlier_totals(member: Membership) -> frozenset[int]:
    """Papers that a chair's live results leave out, and that subtracting these from earlier totals must not show."""
    return conflicted_ids(member).union(second_readings(member).values_list("pk", flat=True))


def feedback_edits(member: Membership) -> QuerySet[FeedbackEdit]:
    """For chairs. An edit quotes the reviews that it was written from, so one who reads the paper blind waits."""
    require_results(member)
    return FeedbackEdit.objects.filter(_is_unconflicted(member, "paper__")).exclude(paper__in=_reading_blind(member))


def outcome_or_404(member: Membership, outcome_id: int) -> Outcome:
    return one_or_404(outcomes(member).select_related("paper", "criterion"), pk=outcome_id)


def result_papers(member: Membership) -> QuerySet[Paper]:
    """Papers behind the member's live figures and exports. Those with `in_results` count; the rest are pending."""
    require_results(member)
    return _unconflicted(member).filter(status=Paper.Status.INCLUDED)


def result_outcomes(member: Membership, criteria: Iterable[Criterion]) -> OutcomeQuerySet:
    """The current outcomes of these criteria that a chair may see, selected without a join. So they include those of
    excluded papers."""
    require_results(member)
    own = [criterion.pk for criterion in criteria if criterion.survey_id == member.survey_id]
    return Outcome.objects.standing().filter(criterion__in=own).exclude(paper__in=conflicted_ids(member))


def require_results(member: Membership) -> None:
    if not member.is_chair:
        raise Http404


def may_see_snapshot(member: Membership, snapshot: Snapshot) -> bool:
    """The team may. A chair may not if subtracting live results would show a paper that is hidden from them."""
    if snapshot.withdrawn_at:
        return False
    counted = (paper_id for paper_id, *_ in snapshot.papers)
    return not member.is_chair or kept_from_earlier_totals(member).isdisjoint(counted)


def possible_arbiters(paper: Paper) -> QuerySet[Membership]:
    """Members who can sign in, never reviewed the paper and have no conflict on it."""
    conflicts = conflict_pairs(Conflict.objects.filter(member__survey_id=paper.survey_id))
    return (
        Membership.objects.team()
        .filter(survey_id=paper.survey_id, user__is_active=True)
        .exclude(pk__in=Review.objects.ever_seated().filter(paper=paper).values("reviewer"))
        .exclude(pk__in=[member_id for member_id, paper_id in conflicts if paper_id == paper.pk])
    )


# History and jobs


def events(member: Membership) -> QuerySet[Event]:
    on_my_papers = _is_judged(member, "paper__")
    rows = Event.objects.filter(Q(outcome=None) | ~Q(paper__in=_reading_blind(member)), survey_id=member.survey_id)
    return rows.filter(_told_to(member), on_my_papers | Q(paper=None) if member.is_chair else on_my_papers)


@dataclass(frozen=True)
class PaperRecord:
    """What `outcomes`, `outcomes_ever` and `events` give of one paper, with the member's access checked only once."""

    paper: Paper
    outcomes: OutcomeQuerySet
    outcomes_ever: OutcomeQuerySet
    events: QuerySet[Event]


def paper_record_or_404(member: Membership, paper_id: int) -> PaperRecord:
    paper = one_or_404(judged_papers(member).select_related("document"), pk=paper_id)
    ever, told = Outcome.objects.filter(paper=paper), Event.objects.filter(_told_to(member), paper=paper)
    if not paper.revealed and _reading_blind(member).filter(pk=paper_id).exists():
        ever, told = ever.none(), told.filter(outcome=None)
    return PaperRecord(paper, Outcome.objects.current().filter(paper=paper), ever, told)


def _told_to(member: Membership) -> Q:
    told = ~Q(audience=Event.Audience.ACTOR) if member.is_chair else Q(audience=Event.Audience.PAPER)
    if not member.survey.hides_seats:
        return told
    about_me = Q(subject=member) | Q(subject=None, actor=member)
    about_the_paper = Q(audience=Event.Audience.CHAIRS, subject=None) & ~Q(kind=Event.Kind.REVIEWS_IMPORTED)
    return told & (~Q(paper__in=seats_hidden(member)) | about_me | about_the_paper)


def jobs(member: Membership) -> QuerySet[Job]:
    """A job's result was made with its member's rights, so it is theirs alone."""
    return Job.objects.filter(member=member)
