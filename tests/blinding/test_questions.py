"""The blinding test again, on a survey with every kind of criterion and chained gates."""

import pytest
from django.db.models import Q

from surveyapp.actions import reviews
from surveyapp.actions.checklists import calibrations
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.exports import exporting
from surveyapp.models import Job, Outcome, Review, Verdict
from tests.blinding import test_blinding
from tests.blinding.test_blinding import comparable, everything, where, world  # noqa: F401
from tests.blinding.world import REVEALED, SECRET, World
from tests.cast import Person, add_paper
from tests.questions import QUESTIONS, answer, submit

pytestmark = pytest.mark.slow

SECRET_NUMBER = "41.4141"
SECRETS = {"suites": f"SPEC; other: {SECRET}", "subset": "flawed", "overhead": SECRET_NUMBER, "remark": SECRET}
HIDDEN_BY_GATE = {key: SECRETS[key] for key in ("suites", "subset", "overhead")}


@pytest.fixture
def gated(world):  # noqa: F811
    """The same people in a second survey. Routes about anything else keep the first survey's arguments."""
    chair = Person(create_survey(world.people["chair"].user, "gated", QUESTIONS))
    survey, people = chair.survey, {"chair": chair}
    for name in ("author", "partner", "observer"):
        known = world.people[name].member
        people[name] = Person(
            survey.members.create(user=known.user, name=known.name, email=known.email, role=known.role)
        )
    author, partner = people["author"], people["partner"]
    unrevealed, draft, hidden, disputed, closed, second_phase = papers = [
        add_paper(survey, title, author, partner)
        for title in ("Unrevealed", "Draft", "Hidden", "Disputed", "Closed", "Second phase")
    ]
    submit(author, unrevealed, **SECRETS)
    answer(author, draft, eval=f"other: {SECRET}", remark=SECRET)
    answer(author, hidden, **HIDDEN_BY_GATE)
    for person in (author, partner):
        submit(person, hidden, eval="None", remark=REVEALED)
    for paper, final in ((disputed, None), (closed, "None"), (second_phase, "Measured")):
        submit(author, paper, **HIDDEN_BY_GATE)
        submit(partner, paper, eval="None")
        if final:
            author.propose(paper, "eval", final)
            partner.accept(paper, "eval")

    calibration = calibrations.start(chair.member, "Warm-up", [draft.pk])
    practice = calibration.reviews.get(reviewer=author.member)
    for code, label in (HIDDEN_BY_GATE | {"eval": "None", "platform": "correct", "remark": "Fine"}).items():
        reviews.save_verdict(author.member, practice.pk, survey.criteria.get(code=code).pk, label=label, version=0)
    reviews.submit(author.member, practice)
    calibrations.close(chair.member, calibration)
    for file_format in exporting.KINDS["full"].formats:
        exporting.start(chair.member, "full", format=file_format)

    def ids(rows):
        return sorted(row.pk for row in rows)

    return World(
        people,
        {name: values[:1] for name, values in world.arguments.items()}
        | {
            "slug": [survey.slug],
            "paper_id": ids(papers),
            "review_id": ids(Review.objects.filter(paper__in=[unrevealed, disputed, second_phase])),
            "outcome_id": ids(
                Outcome.objects.filter(paper__in=[disputed, closed], criterion__code__in=["eval", "suites"])
            ),
            "criterion_id": ids(survey.criteria.filter(code__in=["eval", "suites"])),
            "member_id": [author.member.pk],
            "calibration_id": [calibration.pk],
        },
    )


def flip():
    """Changes every answer that no outcome shows. The unrevealed gates go from open to closed, and back."""
    shown = Outcome.objects.filter(paper__survey__slug="gated").values_list("first_verdict", "second_verdict")
    secret = Verdict.objects.filter(criterion__survey__slug="gated").exclude(
        pk__in={pk or 0 for row in shown for pk in row}
    )
    secret = secret.filter(Q(review__calibration=None) | Q(hidden=True), review__reviewer__name="The author")
    assert secret.filter(criterion__code="eval", label="Measured").update(label="None") == 1
    assert secret.filter(criterion__code="eval", label__contains=SECRET).update(label="Measured") == 1
    others = {"suites": "Own", "subset": "correct", "overhead": "not reported", "platform": "flawed", "remark": "Other"}
    for code, label in others.items():
        assert secret.filter(criterion__code=code).update(label=label)


@pytest.mark.parametrize("role", ["chair", "partner", "observer"])
def test_no_answer_of_any_kind_shows_before_its_reveal_or_from_behind_its_gate(gated, role, monkeypatch):
    monkeypatch.setattr(test_blinding, "flip", flip)
    Job.objects.exclude(member__survey__slug="gated").delete()
    answers, before = everything(gated, role)
    _, after = everything(gated, role, flipped=True)
    assert [key for key, each in answers.items() if each.status >= 500] == []
    assert where(SECRET, before) + where(SECRET_NUMBER, before) == []
    assert bool(where(REVEALED, before)) == (role != "observer")
    assert [key for key in before if comparable(key[0], before[key]) != comparable(key[0], after.get(key, ""))] == []


@pytest.mark.parametrize("role", ["author"])
def test_their_author_sees_them(gated, role):
    texts = everything(gated, role)[1]
    assert where(SECRET, texts)
    assert where(SECRET_NUMBER, texts)
