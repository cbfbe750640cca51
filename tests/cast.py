"""The people and papers that the tests tell their stories with. All are made up."""

from functools import cached_property
from uuid import uuid4

from django.test import Client
from django.urls import reverse

from surveyapp import access
from surveyapp.actions import reviews, states
from surveyapp.actions.outcomes import reconciling
from surveyapp.checklist.types import Checklist, CriterionSpec
from surveyapp.models import Job, Outcome, Paper, Review, User
from surveyapp.paper.matching import title_key
from surveyapp.queries.reviews.pending import open_criteria
from surveyapp.worker import tasks

PASSWORD = "a long made-up password"
SMALL_CHECKLIST = Checklist(
    "Three flaws",
    (
        CriterionSpec("A1", "Slowdown not measured", "Selection", high_impact=True, fix_first=True),
        CriterionSpec("B4", "No variance", "Numbers"),
        CriterionSpec("F1", "No platform", "Numbers", cues=("hardware",)),
    ),
)


class Person:
    def __init__(self, member):
        self.member, self.user, self.survey = member, member.user, member.survey

    @cached_property
    def client(self):
        client = Client()
        client.force_login(self.user)
        return client

    def url(self, route, *args):
        return reverse(route, args=[self.survey.slug, *(getattr(arg, "pk", arg) for arg in args)])

    def get(self, route, *args, **query):
        return self.client.get(self.url(route, *args), query)

    def post(self, route, *args, **data):
        return self.client.post(self.url(route, *args), data)

    def review_of(self, paper):
        return Review.objects.seated().get(paper=paper, reviewer=self.member)

    def answer(self, paper, note="", evidence=None, **labels):
        """Answer every open criterion: `correct`, or the label given for its code."""
        review = self.review_of(paper)
        versions = dict(access.own_verdicts(self.member, review).values_list("criterion", "version"))
        for criterion in open_criteria(self.member, review):
            label = labels.get(criterion.code, criterion.scale[0].label)
            version = versions.get(criterion.pk, 0)
            reviews.save_verdict(
                self.member, review.pk, criterion.pk, label=label, note=note, evidence=evidence, version=version
            )
        return review

    def submit(self, paper, note="", evidence=None, **labels):
        return reviews.submit(self.member, self.answer(paper, note, evidence, **labels))

    def propose(self, paper, code, label, reason=""):
        dispute = outcome(paper, code)
        return reconciling.propose(self.member, dispute, label, reason, version=dispute.version)

    def accept(self, paper, code):
        dispute = outcome(paper, code)
        return reconciling.accept(self.member, dispute, version=dispute.version)


def add_user(name):
    return User.objects.create_user(f"{name.lower().replace(' ', '.')}@example.org", name, PASSWORD)


def add_person(survey, name, role="reviewer"):
    user = add_user(name)
    member = survey.members.create(user=user, name=name, email=user.email, role=role, takes_reviews=role == "reviewer")
    _renew_stamp(survey)
    return Person(member)


def add_paper(survey, title, *reviewers, year=2015, **fields):
    """A paper with these people in its seats."""
    paper = Paper.objects.create(survey=survey, title=title, title_key=title_key(title), year=year, **fields)
    for seat, person in enumerate(reviewers, 1):
        Review.objects.create(paper=paper, reviewer=person.member, seat=seat)
    states.refresh_one(paper.pk)
    _renew_stamp(survey)
    paper.refresh_from_db()
    return paper


def _renew_stamp(survey):
    """As an action would, so that nothing cached outlives the change."""
    type(survey).objects.filter(pk=survey.pk).update(stamp=uuid4())


def outcome(paper, code):
    return Outcome.objects.current().get(paper=paper, criterion__code=code)


def run_jobs():
    """Do what a worker would."""
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        tasks.run_job(job.pk)


def words_of(response):
    """A page with each run of white space as one space, as a browser shows it."""
    return " ".join(response.text.split())
