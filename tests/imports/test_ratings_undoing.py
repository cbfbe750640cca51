import pytest
from django.core.files.base import ContentFile

from surveyapp.actions import assignments, reviews
from surveyapp.actions.checklists import editing
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.papers import documents
from surveyapp.actions.results import publishing
from surveyapp.actions.team import members
from surveyapp.errors import Forbidden, Refused
from surveyapp.imports.ratings import importing, undoing
from surveyapp.models import Conflict, Event, Membership, Outcome, Paper, RatingsImport, Review, Tag, Verdict
from surveyapp.pdf.typeset import typeset
from tests.cast import add_paper, outcome
from tests.imports.test_ratings import ANN, BO, HEADER


@pytest.fixture
def load(chair):
    def imported(*rows, header=HEADER):
        importing.import_ratings(chair.member, "\n".join([header, *rows]).encode())
        return RatingsImport.objects.latest("pk")

    return imported


@pytest.fixture
def undo(chair):
    return lambda source: undoing.undo(chair.member, source.pk)


def everything():
    """But for versions and stamps, which never return, and the history of an import and its undoing."""
    events = Event.objects.exclude(kind__in=[Event.Kind.RATINGS_IMPORTED, Event.Kind.IMPORT_UNDONE])
    tables = [events, *(model.objects.all() for model in (Paper, Tag, Membership, Review, Verdict, Outcome))]
    return [[row | {"version": 0, "outcomes_stamp": None} for row in table.order_by("pk").values()] for table in tables]


def test_all_is_as_before_and_the_right_file_can_follow(load, undo, survey):
    add_paper(survey, "Caches")
    before = everything()
    wrong = load(f"{ANN},", f"{BO},", "Heaps,2010,final,n/a,n/a,,old", header=f"{HEADER},tags")
    assert dict(undoing.losses(wrong)) == {
        "Papers deleted": 1,
        "Reviewers deleted": 2,
        "Reviews deleted": 2,
        "Verdicts deleted": 6,
        "Outcomes deleted": 6,
    }
    undo(wrong)
    undo(wrong)
    assert everything() == before
    load(ANN.replace("correct", "flawed"), BO)
    assert outcome(Paper.objects.get(), "A1").first_label == "flawed"


def test_imports_that_build_on_each_other_go_in_turn(load, undo):
    steps = []
    for rows in (
        [f"{ANN},", "Caches,2015,Bo,correct,,,unsure"],
        [f"{BO},"],
        ["Caches,2015,final,flawed,flawed,,"],
    ):
        steps.append((everything(), load(*rows, header=f"{HEADER},B4 note")))
    with pytest.raises(Refused, match="later import"):
        undo(steps[0][1])
    for before, source in reversed(steps):
        undo(source)
        assert everything() == before


def test_assigned_seats_and_work_done_here_come_back(load, undo, survey, paper, first, second):
    disputed = add_paper(survey, "Caches", first, second)
    first.submit(disputed, B4="flawed")
    second.submit(disputed)
    first.propose(disputed, "B4", "flawed", "See page 3.")
    before = everything()
    undo(load(f"{paper.title},2015,First Reader,n/a,n/a,n/a", "Caches,2015,final,,correct,"))
    assert everything() == before


def test_an_import_of_other_papers_stays_with_its_reviewer(load, undo):
    earlier, later = load(ANN), load(ANN.replace("Caches", "Heaps"))
    undo(earlier)
    assert list(Review.objects.values_list("paper__title", "reviewer__name")) == [("Heaps", "Ann")]
    undo(later)
    assert not Membership.objects.filter(name="Ann").exists()


@pytest.mark.parametrize("work", ["decision", "verdict", "taking back", "replacement", "report", "conflict"])
def test_what_somebody_built_on_stays(load, undo, chair, first, third, work):
    source = load(ANN, BO, "Heaps,2015,First Reader,n/a,,", "Stacks,2015,First Reader,n/a,n/a,n/a")
    caches, heaps, stacks = Paper.objects.order_by("title")
    dispute = outcome(caches, "B4")
    if work == "report":
        load(*(f"Other {n},2015,final,n/a,flawed,correct" for n in range(12)))
    {
        "decision": lambda: reconciling.decide(chair.member, dispute, "n/a", "No runs.", version=dispute.version),
        "verdict": lambda: first.answer(heaps),
        "taking back": lambda: reviews.take_back(first.member, first.review_of(stacks)),
        "replacement": lambda: assignments.replace(chair.member, first.review_of(heaps), third.member),
        "report": lambda: publishing.publish(chair.member, confirmed=True),
        "conflict": lambda: Conflict.objects.create(member=chair.member, paper=heaps),
    }[work]()
    before = everything()
    with pytest.raises(Refused, match=r"Somebody has worked on|report was published|You have a conflict"):
        undo(source)
    assert everything() == before


def test_a_paper_or_reviewer_that_is_in_use_stays_without_the_ratings(load, undo, chair, first):
    source = load(ANN, BO)
    documents.attach(chair.member, Paper.objects.get(), ContentFile(typeset("# Caches"), name="a.pdf"))
    members.link(chair.member, chair.survey.members.get(name="Ann"), first.member)
    editing.add_criterion(chair.member, {"code": "G1", "name": "New"})
    undo(source)
    paper = Paper.objects.get()
    assert (paper.state, paper.revealed, bool(paper.document), Review.objects.count()) == ("unassigned", False, True, 0)
    assert list(Membership.objects.filter(name__in=["Ann", "Bo"]).values_list("name", flat=True)) == ["Ann"]


def test_only_a_chair_undoes_and_only_what_was_recorded(load, undo, chair, first):
    with pytest.raises(Forbidden):
        undoing.undo(first.member, load(ANN).pk)
    with pytest.raises(Refused, match="earlier release"):
        undo(RatingsImport.objects.create(member=chair.member, fingerprint="0" * 12))
