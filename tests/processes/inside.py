"""What `Instance.call` runs inside an instance. Every person, paper and verdict here is made up."""

import hashlib
import random

from django.apps import apps
from django.core.files.base import ContentFile
from django.test import Client
from django.utils import timezone

from surveyapp import access
from surveyapp.actions.papers import documents
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.demo.papers import demo_papers
from surveyapp.formats.checklist_toml import built_in
from surveyapp.imports.ratings import importing
from surveyapp.jobs import routines
from surveyapp.models import Document, Job, User
from tests.cast import Person, add_paper

LABELS = ("correct", "flawed", "underspecified", "n/a")


def ratings_csv(papers, reviewers=2, title="Made-up paper"):
    """Two reviews of each paper, differing on 5% of pairs. Every 50th paper is left in dispute."""
    draw, codes = random.Random(1), [criterion.code for criterion in built_in().criteria]
    lines = [",".join(["title", "year", "venue", "reviewer", *codes])]
    for number in range(papers):
        first = draw.choices(LABELS, (60, 15, 5, 20), k=len(codes))
        second = [LABELS[LABELS.index(label) - 1] if draw.random() < 0.05 else label for label in first]
        rows = {f"Reader {number % reviewers}": first, f"Reader {(number + 1) % reviewers}": second}
        if number % 50:
            rows["final"] = first
        else:
            second[:3] = [LABELS[LABELS.index(label) - 1] for label in first[:3]]
        paper = f"{title} {number} on {draw.getrandbits(64):x},{2021 + number % 5},Venue {number % 4}"
        lines += [",".join([paper, reviewer, *labels]) for reviewer, labels in rows.items()]
    return "\n".join(lines).encode()


def seed(slug="study", papers=10, reviewers=2, password=None, pdf=False):
    """A survey with `papers` imported, and one more unread paper for each pair of reviewers."""
    user = User.objects.create_user(f"chair@{slug}.example.org", "Chair Person", password)
    chair = create_survey(user, slug, built_in(), synthetic=True)
    team = add_reviewers(chair.survey, reviewers)
    unread = chair.survey.papers.earliest("pk")
    if papers:
        importing.import_ratings(chair, ratings_csv(papers, reviewers))
    if pdf:
        documents.attach(chair, unread, ContentFile(demo_papers()[0].pdf(), name="made-up.pdf"))
    criteria = list(chair.survey.criteria.values_list("pk", flat=True))
    return {"slug": slug, "chair": session_of(user), "reviewers": team, "criteria": criteria, "unread": unread.pk}


def add_reviewers(survey, count, first=0):
    """Returns the session of each, and their review of the paper that each pair gets."""
    team = []
    for number in range(first, first + count):
        user = User.objects.create_user(f"reader{number}@{survey.slug}.example.org", f"Reader {number}")
        team.append(Person(survey.members.create(user=user, name=user.name, email=user.email, role="reviewer")))
    papers = [add_paper(survey, f"Unread paper {first + at}", *team[at : at + 2]) for at in range(0, count, 2)]
    return [
        {"session": session_of(one.user), "review": one.review_of(papers[at // 2]).pk} for at, one in enumerate(team)
    ]


def session_of(user):
    client = Client()
    client.force_login(user)
    return client.session.session_key


def start_import(papers, slug="study"):
    chair = access.member_or_404(User.objects.get(email=f"chair@{slug}.example.org"), slug)
    return importing.start(chair, ratings_csv(papers, title="Imported paper")).pk


def expire_jobs():
    Job.objects.update(expires_at=timezone.now())
    routines.tidy()


def contents():
    """A digest of every table of ours and of every PDF, read through today's models and not as a backup reads them."""
    digests = {}
    for model in apps.get_app_config("surveyapp").get_models():
        if model.__name__ != "Routine":
            rows = [_ordered(row) for row in model._base_manager.order_by("pk").values()]
            digests[model.__name__] = [len(rows), hashlib.sha256(repr(rows).encode()).hexdigest()]
    digests["PDFs"] = [hashlib.sha256(document.file.read()).hexdigest() for document in Document.objects.order_by("pk")]
    return digests


def _ordered(value):
    """PostgreSQL keeps the keys of JSON in an order of its own, and names UTC differently."""
    if isinstance(value, dict):
        return sorted((key, _ordered(inner)) for key, inner in value.items())
    if isinstance(value, list):
        return [_ordered(inner) for inner in value]
    return value.isoformat() if hasattr(value, "isoformat") else value
