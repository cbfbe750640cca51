"""Builds the realistic survey, inside an instance. All of it is made up and seeded."""

import csv
import hashlib
import io
import json
import os
import random
import re
from dataclasses import replace
from functools import cache
from itertools import count, islice, product

from django.core.files.base import ContentFile
from django.db import connection, transaction

from benchmarks.inside import settle_database, timed_import
from surveyapp.actions import evidence, states
from surveyapp.actions.papers import documents
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.checklist import gates
from surveyapp.demo.papers import demo_papers
from surveyapp.formats.checklist_toml import built_in, read_checklist
from surveyapp.models import Conflict, Document, Job, Paper, Pointers, Review, Tag, User, Verdict
from surveyapp.paper.matching import title_key
from surveyapp.paths import FIXTURES
from surveyapp.pdf.typeset import typeset
from surveyapp.queries.papers import documents as pages
from surveyapp.queries.papers import upcoming
from surveyapp.worker import tasks
from tests.processes.inside import LABELS, session_of

SLUG = "study"
REVIEWERS, FEWEST_REVIEWERS = 200, 20
CONFLICTS, OPEN_REVIEWS = 30, 3  # of each member
YEARS, VENUES, TAGS, PAGES = 12, 40, 30, 14


def build(papers, criteria):
    """Returns the sessions of its people, each reviewer's open reviews, and the verdicts that no gate holds back."""
    draw = random.Random(1)
    with transaction.atomic():
        user = User.objects.create_user(f"chair@{SLUG}.example.org", "Chair Person")
        chair = create_survey(user, SLUG, checklist(criteria), synthetic=True)
        survey = chair.survey
        team = [_reviewer(survey, number) for number in range(min(REVIEWERS, max(FEWEST_REVIEWERS, papers // 10)))]
        unread = len(team) * OPEN_REVIEWS // 2
    import_seconds = timed_import(chair, ratings_csv(papers - unread, criteria, len(team)))
    with transaction.atomic():
        reviews = _add_unread_papers(survey, team, unread, draw)
        _describe_papers(survey, draw)
        _add_conflicts(survey, [chair, *team], min(CONFLICTS, papers // 20), draw)
    first = _add_pdfs(chair)
    _add_notes_and_quotes(first, draw)
    _draw_ahead(first)
    settle_database()
    return {
        "slug": SLUG,
        "import_seconds": import_seconds,
        "chair": session_of(user),
        "reviewers": [
            {"session": session_of(member.user), "review": reviews[member][0], "reviews": reviews[member]}
            for member in team
        ],
        "criteria": [each.pk for each in survey.criteria.all() if each.answers.is_verdict and not each.asked_if],
    }


def checklist(size):
    """Sets of 22: the demo's seven with every kind of question and chained gates, and 15 flaws with their cues."""
    questions = read_checklist((FIXTURES / "demo" / "questions.toml").read_bytes())

    def copy(spec, suffix):
        gate = spec.asked_if and replace(spec.asked_if, code=spec.asked_if.code + suffix)
        return replace(spec, code=spec.code + suffix, name=spec.name + suffix, group=spec.group + suffix, asked_if=gate)

    one_set = (*questions.criteria, *built_in().criteria[:15])
    specs = (copy(spec, f"-{number}" if number > 1 else "") for number in count(1) for spec in one_set)
    return replace(questions, criteria=tuple(islice(specs, size)))


def ratings_csv(papers, criteria, reviewers, seed=1):
    """Two reviews of each paper, differing on 5% of verdicts. Every 50th paper is left in dispute.

    Another seed gives other papers.
    """
    draw, specs, out = random.Random(f"ratings {seed}"), checklist(criteria).criteria, io.StringIO()
    rows = csv.writer(out)
    rows.writerow(["title", "year", "venue", "reviewer", *(spec.code for spec in specs)])
    for number in range(papers):
        answers = {spec.code: _answer(spec, draw) for spec in specs}
        asked = gates.asked(specs, answers)
        first = [answers[spec.code] if spec.code in asked else "" for spec in specs]
        differing = 0.05 if number % 50 else 0.3
        second = [
            LABELS[LABELS.index(one) - 1] if one in LABELS and draw.random() < differing else one for one in first
        ]
        by_reviewer = {f"Reader {number % reviewers}": first, f"Reader {(number + 1) % reviewers}": second}
        if number % 50:
            by_reviewer["final"] = [one if one != other else "" for one, other in zip(first, second, strict=True)]
        paper = [_title(draw), *_year_and_venue(draw)]
        rows.writerows([*paper, reviewer, *cells] for reviewer, cells in by_reviewer.items() if any(cells))
    return out.getvalue().encode()


@cache
def _pdf():
    draw, blocks = random.Random(1), ["# A made-up paper of fourteen dense pages"]
    for section in range(1, PAGES + 1):
        blocks += [f"## {section} {_title(draw)}", *(_prose(draw, 125) for _ in range(5)), "---"]
    return typeset("\n\n".join(blocks[:-1]), "Made up.")


def pdf(number):
    """The same pages for every number, in a file that no cache has seen."""
    return _pdf() + f"% {number}\n".encode()


@cache
def _sentences():
    paragraphs = [block for paper in demo_papers() for block in paper.body.split("\n\n") if block[:1].isalpha()]
    return [sentence for block in paragraphs for sentence in re.split(r"(?<=\.) ", " ".join(block.split()))]


@cache
def _words():
    return sorted(set(re.findall(r"\b[a-z]{4,}\b", " ".join(_sentences()))))


def _prose(draw, words):
    return " ".join(" ".join(draw.choices(_sentences(), k=words // 5)).split()[:words]).rstrip(".") + "."


def _title(draw):
    return " ".join(draw.sample(_words(), draw.randint(5, 9))).capitalize()


def _year_and_venue(draw):
    return 2014 + draw.randrange(YEARS), f"Made-up Venue {draw.randrange(VENUES) + 1}"


def _answer(spec, draw):
    return {
        "verdict": lambda: draw.choices(LABELS, (60, 15, 5, 20))[0],
        "choice": lambda: draw.choices(spec.options, (70, 20, 10))[0],
        "choices": lambda: "; ".join(draw.sample(spec.options, draw.randint(1, 2))),
        "number": lambda: f"{draw.lognormvariate(2, 1):.1f}",
        "text": lambda: draw.choice(_sentences()),
    }[spec.kind]()


def _reviewer(survey, number):
    user = User.objects.create_user(f"reader{number}@{SLUG}.example.org", f"Reader {number}")
    return survey.members.create(user=user, name=user.name, email=user.email, role="reviewer")


def _add_unread_papers(survey, team, papers, draw):
    """Returns each member's open reviews. Reviewers 0 and 1 share their papers, as do 2 and 3, and so on."""
    reviews = {member: [] for member in team}
    for number in range(papers):
        title, (year, venue) = _title(draw), _year_and_venue(draw)
        paper = survey.papers.create(title=title, title_key=title_key(title), year=year, venue=venue)
        for seat in Review.SEATS:
            member = team[(2 * number + seat - 1) % len(team)]
            reviews[member].append(paper.reviews.create(reviewer=member, seat=seat).pk)
    states.refresh(survey.papers.filter(revealed=False))
    return reviews


def _describe_papers(survey, draw):
    papers = list(survey.papers.order_by("pk"))
    for paper in papers:
        paper.abstract = _prose(draw, 180)
        paper.authors = [" ".join(draw.sample(_words(), 2)).title() for _ in range(draw.randint(2, 7))]
    Paper.objects.bulk_update(papers, ["abstract", "authors"], 200)
    Tag.objects.bulk_create(
        Tag(paper=paper, name=f"topic-{tag + 1}") for paper in papers for tag in draw.sample(range(TAGS), 2)
    )


def _add_conflicts(survey, members, each, draw):
    papers = set(survey.papers.values_list("pk", flat=True))
    for member in members:
        others = sorted(papers - set(member.reviews.values_list("paper", flat=True)))
        Conflict.objects.bulk_create(Conflict(member=member, paper_id=paper) for paper in draw.sample(others, each))


def _add_pdfs(chair):
    """One is attached and searched for evidence, and stands for the rest. Each unread paper has a file of its own."""
    paper, *others = chair.survey.papers.order_by("pk")
    first = documents.attach(chair, paper, ContentFile(pdf(0), name="made-up.pdf"))
    assert len(first.page_sizes) == PAGES, len(first.page_sizes)
    tasks.run_inline(Job.objects.get(kind=evidence.KIND))
    copies = []
    for paper in others:
        content = pdf(0 if paper.revealed else paper.pk)
        copy = Document(paper=paper, file=f"documents/{paper.pk}.pdf", name=first.name, page_sizes=first.page_sizes)
        copy.sha256, copy.size = hashlib.sha256(content).hexdigest(), len(content)
        if paper.revealed:
            os.link(first.file.path, copy.file.path)
        else:
            copy.file.storage.save(copy.file.name, ContentFile(content))
        copies.append(copy)
    found = Pointers.objects.values("cues_digest", "content").get()
    Pointers.objects.bulk_create(
        (Pointers(document=copy, **found) for copy in Document.objects.bulk_create(copies)), 100
    )
    return first


def _draw_ahead(first):
    """As the server would have by now. Otherwise it would be busy with that for the first minutes of every part."""
    pages.draw_opening(first)
    due = upcoming.documents_to_read()
    for kept, ids in [(pages.first_pages(), due.next_up + due.later), (pages.cache(), due.next_up)]:
        digests = set(Document.objects.filter(pk__in=ids).values_list("sha256", flat=True)) - {first.sha256}
        for drawn, digest in product(kept.folder.glob(f"{first.sha256}*"), digests):
            os.link(drawn, drawn.with_name(drawn.name.replace(first.sha256, digest)))


def _add_notes_and_quotes(document, draw):
    """On a third of the verdicts. The quotes are sentences of the PDF."""
    quotes = [
        json.dumps([{"kind": "quote", "page": page, "text": sentence}])
        for page, text in enumerate(json.loads(pages.page_texts_json(document))["pages"], 1)
        for sentence in re.split(r"(?<=\.) ", " ".join(text.split()))
        if len(sentence) > 60
    ]
    rows = [
        (" ".join(draw.choices(_words(), k=draw.randint(5, 30))), draw.choice(quotes), verdict)
        for verdict in Verdict.objects.order_by("pk").values_list("pk", flat=True)
        if draw.random() < 1 / 3
    ]
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.executemany("UPDATE surveyapp_verdict SET note = %s, evidence = %s WHERE id = %s", rows)
