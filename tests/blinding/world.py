"""A made-up survey with every kind of unrevealed work in it, and something for every route to show."""

from dataclasses import dataclass

from django.core.files.base import ContentFile
from django.db.models import Q

from surveyapp.actions import assignments, eligibility, reviews, screening, states
from surveyapp.actions.accounts import links
from surveyapp.actions.checklists import calibrations
from surveyapp.actions.lookups import running as look_up
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.papers import documents
from surveyapp.actions.results import baselines, publishing
from surveyapp.actions.site import rights
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.checklist.data import criterion_as_data
from surveyapp.exports import exporting, hotcrp_sending, report_preview
from surveyapp.imports.pdfs import importing as pdfs_import
from surveyapp.imports.ratings import importing as ratings_import
from surveyapp.imports.references import importing
from surveyapp.imports.submissions import syncing
from surveyapp.jobs import rows as jobs
from surveyapp.models import (
    Conflict,
    Connection,
    Criterion,
    Job,
    Membership,
    PaperImport,
    RatingsImport,
    Review,
    Token,
    Verdict,
    Vote,
)
from surveyapp.pdf.typeset import typeset
from tests.cast import SMALL_CHECKLIST, Person, add_paper, add_person, add_user, outcome, run_jobs
from tests.hotcrp_stand_in import TOKEN

SECRET = "heron-41"  # in every unrevealed note, quote and vote
REVEALED = "egret-17"  # in the revealed notes, the abstract and the authors of one paper
TITLE = "Ibis-93"  # in that paper's title

RATINGS = b"title,year,reviewer,A1,B4,F1\nImported,2015,Guest,correct,flawed,n/a\n"
COUNTS = b"criterion,year,applicable,flawed,underspecified\nA1,2010,16,8,0\n"


@dataclass
class World:
    people: dict  # role -> Person
    arguments: dict  # the name of a route's argument -> the values to try

    def arguments_for(self, role):
        """Each person tries their own jobs, and the chair's full export and preview of the report."""
        mine = Q(member=self.people[role].member) if role in self.people else Q()
        full = Q(member=self.people["chair"].member, params__kind="full", params__format="zip")
        preview = Q(member=self.people["chair"].member, kind=report_preview.KIND)
        return {**self.arguments, "job_id": _ids(Job.objects.filter(mine | full | preview))}


def build(walker=None):
    """Only the role that will walk gets a deposit, since drawing its figures is slow."""
    chair = Person(create_survey(add_user("Chair Person"), "study", SMALL_CHECKLIST))
    survey = chair.survey
    roles = {"conflicted chair": "chair", "observer": "observer"}
    names = ("author", "partner", "arbiter", "bystander", "removed", *roles)
    people = {"chair": chair, **{n: add_person(survey, f"The {n}", roles.get(n, "reviewer")) for n in names}}
    people["outsider"] = Person(create_survey(add_user("The outsider"), "elsewhere", SMALL_CHECKLIST))
    people["site manager"] = add_person(people["outsider"].survey, "The site manager", "observer")
    rights.set_manager(people["site manager"].user.pk, True)  # so is the chair, whose account is the first
    author, partner, removed = people["author"], people["partner"], people["removed"]
    secret = {
        "note": SECRET,
        "evidence": [{"kind": "quote", "page": 1, "text": SECRET}],
        "A1": "flawed",
        "F1": "flawed",
    }

    # One paper is in dispute before an arbiter, and also in a recheck that only the author has answered.
    disputed = add_paper(survey, TITLE, author, partner, abstract=REVEALED, authors=[REVEALED], venue="A")
    documents.attach(chair.member, disputed, ContentFile(typeset(f"Our hardware is {REVEALED}."), name="a.pdf"))
    author.submit(disputed, note=REVEALED, B4="flawed")
    partner.submit(disputed)
    dispute = outcome(disputed, "B4")
    reconciling.call_arbiter(partner.member, dispute, REVEALED, version=dispute.version)
    reconciling.appoint_arbiter(chair.member, disputed, people["arbiter"].member)
    Conflict.objects.create(member=people["conflicted chair"].member, paper=disputed)
    reworded = survey.criteria.get(code="F1")
    reworded.wordings.create(revision=1, spec=criterion_as_data(reworded.spec()))
    Criterion.objects.filter(pk=reworded.pk).update(revision=2)
    states.send_back(survey.criteria.get(code="F1"))
    states.refresh(survey.papers.all())
    author.submit(disputed, **secret)

    # Another has a submitted review, the work of a reviewer who left, and a calibration review.
    unrevealed = add_paper(survey, "Unrevealed", author, removed, venue="A", submission_id="7")
    removed.answer(unrevealed, **secret)
    assignments.end_reviews(Review.objects.filter(reviewer=removed.member))
    Membership.objects.filter(pk=removed.member.pk).update(removed_at=survey.created_at)
    Review.objects.create(paper=unrevealed, reviewer=partner.member, seat=2)
    states.refresh_one(unrevealed.pk)
    author.submit(unrevealed, **secret)
    calibration = calibrations.start(chair.member, "Warm-up", [unrevealed.pk])
    practice = calibration.reviews.get(reviewer=author.member)
    for criterion in survey.criteria.all():
        reviews.save_verdict(author.member, practice.pk, criterion.pk, label="flawed", note=SECRET, version=0)
    reviews.submit(author.member, practice)

    # On a third, the draft's partner is a chair.
    draft = add_paper(survey, "Draft", author, chair, venue="A")
    author.answer(draft, **secret)

    for number in range(10):
        fields = {"year": 2010 + 5 * (number % 2), "venue": "A", "submission_id": str(10 + number)}
        finished = add_paper(survey, f"Finished {number}", author, partner, **fields)
        for person in (author, partner):
            person.submit(finished, A1="flawed" if number % 3 else "correct")
    candidate, differing = _plant_votes(chair, author, partner, removed)
    eligibility.report(partner.member, finished.pk, "A poster")
    importing.start(chair.member, ContentFile(b"title,year\nAdded,2015\n", name="papers.csv"))
    failed = importing.start(chair.member, ContentFile(b"\x00", name=f"{TITLE}.csv"))
    run_jobs()
    assert Job.objects.filter(pk=failed.pk, state="failed").update(error=f"“{TITLE}” by {REVEALED} cannot be read.")
    publishing.publish(chair.member, confirmed=True)
    public_token = publishing.make_public_link(chair.member).public_token
    ratings_import.import_ratings(chair.member, RATINGS.replace(b"Imported", b"To undo"))
    invited = survey.members.create(name="Invited", role="reviewer")
    for role in ("chair", "conflicted chair"):
        _queue_jobs(people[role].member, with_deposit=role == walker)
        if walker:
            _connect_to_hotcrp(people[role].member)

    papers = [disputed, unrevealed, draft, finished, candidate, differing]
    return World(
        people,
        {
            "slug": [survey.slug],
            "paper_id": _ids(papers),
            "review_id": _ids(Review.objects.filter(paper__in=papers[:3], reviewer__in=[author.member, partner.member]))
            + _ids([chair.review_of(draft), Review.objects.get(reviewer=removed.member)]),
            "outcome_id": _ids([dispute, outcome(disputed, "A1")]),
            "criterion_id": _ids(survey.criteria.exclude(code="B4")),
            "member_id": _ids([author.member, people["conflicted chair"].member, removed.member, invited]),
            "conflict_id": _ids(Conflict.objects.all()),
            "connection_id": _ids(Connection.objects.all()),
            "calibration_id": [calibration.pk],
            "baseline_id": [baselines.add(chair.member, "Earlier", COUNTS).pk],
            "paper_import_id": _ids(PaperImport.objects.all()),
            "ratings_import_id": _ids(RatingsImport.objects.all()),
            "page": [1],
            "public_token": [public_token],
            "token": [links.issue_link(invited).split("/")[2]],
            "token_id": [Token.objects.create(user=chair.user, name="Script", secret_hash="0" * 64).pk],
            "user_id": [author.user.pk],
            "uidb36": ["1"],
            "key": ["expired"],
        },
    )


def flip():
    """Change all that every unrevealed verdict and vote says."""
    hidden = Verdict.objects.filter(note=SECRET)
    assert hidden.count() == 13
    hidden.update(label="n/a", note="", evidence=[])
    assert Vote.objects.filter(reason=SECRET).update(choice="include", reason="") == 2


def _plant_votes(chair, author, partner, removed):
    """One candidate has the secret votes of the author and of one who left. On another, two screeners differ."""
    screening.set_up_screening(chair.member, screening=False, inclusion_criteria="", reasons=[], screeners=2, version=1)
    candidate, differing = (add_paper(chair.survey, title, status="candidate") for title in ("Candidate", "Differing"))
    Vote.objects.create(paper=candidate, screener=removed.member, choice="exclude", reason=SECRET)
    screening.screen(author.member, candidate.pk, include=False, reason=SECRET)
    screening.screen(author.member, differing.pk, include=True)
    screening.screen(partner.member, differing.pk, include=None)
    return candidate, differing


def _queue_jobs(chair, *, with_deposit):
    """They run during the walk, so what they make can follow the hidden verdicts if it is going to."""
    for kind, about in exporting.KINDS.items():
        if kind == "deposit" and not with_deposit:
            continue
        for file_format in about.formats:
            exporting.start(chair, kind, format=file_format, year=2015 if kind == "hotcrp-tags" else None)
    report_preview.start(chair)
    papers = f"title,year\n{TITLE[:-1]},2015\nUnrevealed,2015\n".encode()
    importing.start(chair, ContentFile(papers, name="papers.csv"), preview=True)
    ratings_import.keep_upload(chair, ContentFile(RATINGS.replace(b"Imported", b"Unrevealed"), name="ratings.csv"))
    ratings_import.start(chair, RATINGS.replace(b"Imported", b"Draft").replace(b"Guest", b"The author"))
    look_up.start(chair, pdfs=True)
    pdfs_import.start(chair, [ContentFile(typeset("# Unrevealed"), name="Unrevealed.pdf")])
    importing.start_hotcrp(chair, ContentFile(b"[]", name="data.json"), year=2015, venue="A")


def _connect_to_hotcrp(chair):
    """A preview of a sync and a dry run of sending. `conftest.py` plays the site."""
    preview = syncing.connect(chair, "hotcrp.example.org", TOKEN, venue="A", year=2015)
    jobs.start(chair, hotcrp_sending.SEND, preview.params | {"tags": "chairs", "feedback": True})


def _ids(rows):
    return sorted(row.pk for row in rows)
