"""The demo's made-up people and surveys, built through the same actions as real ones."""

from django.core.files.base import ContentFile
from django.db import transaction

from surveyapp import paths
from surveyapp.actions import reviews as review_actions
from surveyapp.actions import states
from surveyapp.actions.papers import documents
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.checklist.types import Checklist
from surveyapp.demo.papers import AUTHORS, DemoPaper, demo_papers
from surveyapp.formats.checklist_toml import built_in, read_checklist
from surveyapp.imports.ratings import importing
from surveyapp.models import Membership, Review, User
from surveyapp.paper.matching import title_key
from surveyapp.queries.reviews.pending import open_criteria

PEOPLE = {"Chair": "chair@example.org", "Reviewer 1": "reviewer1@example.org", "Reviewer 2": "reviewer2@example.org"}

# For each practice paper, the seats that have submitted, and the planted flaws that each one overlooked.
_SUBMITTED: dict[str, dict[int, tuple[str, ...]]] = {
    "fencepost": {2: ("E2",)},
    "tidewrack": {1: ("D3",), 2: ("B4", "E4")},
    "wicket": {1: (), 2: ()},
}


@transaction.atomic
def ensure_demo() -> None:
    if User.objects.exists():
        return
    users = [User.objects.create_user(email, name) for name, email in PEOPLE.items()]
    chair, _ = _survey(
        users, "finished", built_in(), "Finished survey", "Made-up verdicts that add up to a published survey’s counts."
    )
    importing.import_ratings(chair, (paths.FIXTURES / "demo" / "demo-ratings.csv").read_bytes())
    chair, reviewers = _survey(
        users, "practice", built_in(), "Practice survey", "Made-up papers with planted flaws, to try reviewing."
    )
    for paper in demo_papers():
        _add_practice_paper(chair, reviewers, paper)
    _add_survey_of_questions(users)


def _add_survey_of_questions(users: list[User]) -> None:
    """Every kind of criterion, gates and a score: finished papers, a dispute on a gate, and one paper to read."""
    checklist = read_checklist((paths.FIXTURES / "demo" / "questions.toml").read_bytes())
    description = "Made-up papers and answers, to try choices, numbers, texts, gates and a score."
    chair, reviewers = _survey(users, "questions", checklist, "Survey with questions", description)
    importing.import_ratings(chair, (paths.FIXTURES / "demo" / "questions-ratings.csv").read_bytes())
    _add_practice_paper(chair, reviewers, next(paper for paper in demo_papers() if paper.name not in _SUBMITTED))


def _survey(
    users: list[User], slug: str, checklist: Checklist, name: str, description: str
) -> tuple[Membership, list[Membership]]:
    chair = create_survey(users[0], slug, checklist, name=name, description=description, synthetic=True)
    members, role = chair.survey.members, Membership.Role.REVIEWER
    return chair, [members.create(user=user, name=user.name, email=user.email, role=role) for user in users[1:]]


def _add_practice_paper(chair: Membership, reviewers: list[Membership], made_up: DemoPaper) -> None:
    paper = chair.survey.papers.create(
        title=made_up.title,
        title_key=title_key(made_up.title),
        authors=[AUTHORS],
        year=made_up.year,
        venue="Made-up Workshop",
        abstract=made_up.abstract,
    )
    documents.attach(chair, paper, ContentFile(made_up.pdf(), name=f"{made_up.name}.pdf"))
    reviews = {seat: paper.reviews.create(reviewer=member, seat=seat) for seat, member in enumerate(reviewers, 1)}
    states.refresh_one(paper.pk)
    for seat, overlooked in _SUBMITTED.get(made_up.name, {}).items():
        _submit(reviews[seat], made_up, overlooked)


def _submit(review: Review, made_up: DemoPaper, overlooked: tuple[str, ...]) -> None:
    found = {flaw.code: flaw for flaw in made_up.flaws if flaw.code not in overlooked}
    for criterion in open_criteria(review.reviewer, review):
        flaw = found.get(criterion.code)
        label, note, evidence = (flaw.label, flaw.note, flaw.evidence) if flaw else ("correct", "", [])
        if criterion.code in overlooked:
            note = "I saw nothing wrong here."
        review_actions.save_verdict(
            review.reviewer, review.pk, criterion.pk, label=label, note=note, evidence=evidence, version=0
        )
    review_actions.submit(review.reviewer, review)
