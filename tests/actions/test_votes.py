"""Two screeners, who are blind to each other."""

import pytest
from django.core.files.base import ContentFile
from django.http import Http404
from statsmodels.stats.inter_rater import cohens_kappa

from surveyapp import access
from surveyapp.actions import screening, votes
from surveyapp.actions.papers import documents, duplicates
from surveyapp.actions.team import conflicts, members, merging
from surveyapp.errors import Refused, Stale
from surveyapp.models import Paper, Survey, Vote
from surveyapp.paper.keywords import pieces
from surveyapp.pdf.typeset import typeset
from surveyapp.queries.votes import agreement, to_screen, to_settle
from tests.cast import add_paper, words_of


def use(chair, screeners, **more):
    version = Survey.objects.get().version
    screening.set_up_screening(
        chair.member,
        screening=True,
        inclusion_criteria="Birds only.",
        reasons=["Fish", "Too short"],
        screeners=screeners,
        version=version,
        **more,
    )


@pytest.fixture
def herons(chair, first, second):
    use(chair, 2)
    for person in (chair, first, second):
        person.member.survey.refresh_from_db()
    return add_paper(chair.survey, "Herons", status="candidate")


def vote(person, paper, include, reason=""):
    return standing(screening.screen(person.member, paper.pk, include=include, reason=reason))


def settle(person, paper, include, reason=""):
    return standing(votes.settle(person.member, paper.pk, include=include, reason=reason))


def standing(paper):
    paper.refresh_from_db()
    return paper.exclusion_reason or paper.status


@pytest.mark.parametrize(
    ("one", "other", "result"),
    [
        ((True,), (True,), "included"),
        ((False, "Too short"), (False, "Fish"), "Fish"),
        ((False, "Dull"), (False, "Too short"), "Too short"),
        ((False, "Dull"), (False, "Odd"), "Dull"),
        ((True,), (False, "Fish"), "candidate"),
        ((True,), (None,), "candidate"),
        ((None,), (None,), "candidate"),
    ],
)
def test_two_votes_decide_only_if_they_agree(chair, first, second, herons, one, other, result):
    assert vote(first, herons, *one) == "candidate"
    assert (list(to_screen(first.member)), list(to_screen(second.member))) == ([], [herons])
    assert vote(second, herons, *other) == result
    assert to_settle(chair.member).exists() == (result == "candidate")
    assert not to_screen(chair.member).exists()


def test_a_vote_shows_only_after_the_second(chair, first, second, third, herons):
    def seen_by(person):
        pages = (person.get(route, last=herons.pk) for route in ("screening", "differences", "history"))
        return any("heron-41" in page.text for page in pages)

    vote(first, herons, False, "heron-41")
    assert [seen_by(person) for person in (first, second, chair, third)] == [True, False, False, False]
    vote(second, herons, True)
    assert [seen_by(person) for person in (first, second, chair, third)] == [True, True, True, False]
    with pytest.raises(Stale, match="already voted"):
        vote(third, herons, True)
    with pytest.raises(Stale):
        settle(third, herons, True)


def test_voting_twice_is_one_vote_and_it_can_be_taken_back_until_the_second(first, second, herons):
    assert [vote(first, herons, True), vote(first, herons, True), vote(first, herons, None)] == ["candidate"] * 3
    assert Vote.objects.get().choice == "unsure"
    screening.unscreen(first.member, herons.pk)
    assert vote(second, herons, True) == "candidate"
    vote(first, herons, None)
    with pytest.raises(Stale, match="Both votes are in"):
        screening.unscreen(first.member, herons.pk)


def test_the_two_settle_a_difference_and_agreement_stays(chair, first, second, herons):
    vote(first, herons, None)
    vote(second, herons, True)
    before = agreement(chair.member)
    assert settle(first, herons, False, "Fish") == "candidate"
    assert settle(second, herons, False, "Fish") == "Fish"
    assert agreement(chair.member) == before
    assert (before["papers"], before["agreed"]) == (1, 0)


def test_undoing_an_agreement_makes_a_difference_and_not_a_new_vote(chair, first, second, herons):
    vote(first, herons, True)
    vote(second, herons, True)
    screening.unscreen(second.member, herons.pk)
    assert (list(to_screen(second.member)), list(to_settle(second.member))) == ([], [herons])
    assert settle(chair, herons, False, "Fish") == "Fish"
    assert agreement(chair.member)["agreed"] == 1


def test_a_paper_sent_back_is_screened_anew_and_counts_once_in_agreement(chair, first, second, herons):
    vote(first, herons, True)
    vote(second, herons, True)
    screening.set_status(chair.member, Paper.objects.all(), "candidate")
    vote(first, herons, None)
    vote(second, herons, True)
    assert list(to_settle(first.member)) == [herons]
    assert [agreement(chair.member)[key] for key in ("papers", "agreed", "cohen_kappa")] == [1, 1, None]


LEAVING = {
    "conflict": lambda chair, person, paper: conflicts.declare(person.member, paper),
    "removal": lambda chair, person, paper: members.remove(chair.member, person.member),
}


@pytest.mark.parametrize("leave", LEAVING.values(), ids=LEAVING)
def test_the_vote_of_one_who_left_neither_counts_nor_shows(chair, first, second, herons, leave):
    vote(first, herons, False, "heron-41")
    leave(chair, first, herons)
    assert vote(second, herons, True) == "candidate"
    assert "heron-41" not in chair.get("differences").text
    assert vote(chair, herons, True) == "included"


@pytest.mark.parametrize("leave", LEAVING.values(), ids=LEAVING)
def test_a_difference_with_one_who_left_is_for_a_chair_or_else_the_other(chair, first, second, herons, leave):
    vote(first, herons, True)
    vote(second, herons, None)
    leave(chair, first, herons)
    assert settle(second, herons, True) == "candidate"
    assert list(to_settle(chair.member)) == [herons]
    conflicts.declare(chair.member, herons)
    assert agreement(chair.member) is None
    assert settle(second, herons, True) == "included"


def test_the_only_possible_screener_decides_alone(chair, first, second, herons):
    vote(first, herons, True)
    with pytest.raises(Stale):
        settle(first, herons, True)
    for person in (chair, second):
        conflicts.declare(person.member, herons)
    assert "Nobody else can screen" in first.get("differences").text
    assert settle(first, herons, True) == "included"


def test_changing_the_setting_reveals_nothing_and_strands_nothing(chair, first, second, herons):
    storks = add_paper(chair.survey, "Storks", status="candidate")
    vote(first, herons, False, "heron-41")
    vote(first, storks, True)
    vote(second, storks, None)
    use(chair, 1)
    with pytest.raises(Stale, match="now has 1 screener"):  # from a page that was left open
        screening.screen(second.member, herons.pk, include=True, screeners=2)
    with pytest.raises(Refused, match="skip"):
        vote(first, herons, None)
    assert (standing(herons), list(to_screen(first.member))) == ("candidate", [herons])
    assert (vote(first, herons, True), settle(second, storks, True)) == ("included", "included")
    use(chair, 2)
    assert (standing(herons), list(to_screen(chair.member))) == ("included", [])


def test_votes_and_differences_follow_a_merge_of_papers(chair, first, second, herons):
    twin, triplet = (add_paper(chair.survey, title, status="candidate") for title in ("Herons!", "Herons?"))
    vote(first, herons, True)
    duplicates.merge(chair.member, twin.pk, herons.pk)
    vote(second, twin, None)
    duplicates.merge(chair.member, triplet.pk, twin.pk)
    assert settle(second, triplet, True) == "included"


def test_one_person_with_two_memberships_has_one_vote(chair, first, second, herons):
    vote(first, herons, True)
    merging.merge(chair.member, first.member, into=second.member)
    assert vote(second, herons, True) == "candidate"
    assert vote(chair, herons, True) == "included"


def test_kappa_is_by_screener_whoever_voted_first(chair, first, second, herons):
    table, answers = [[4, 2, 1], [0, 3, 0], [0, 1, 1]], [True, False, None]
    pairs = [
        (a, b)
        for a, row in zip(answers, table, strict=True)
        for b, n in zip(answers, row, strict=True)
        for _ in range(n)
    ]
    for at, (a, b) in enumerate(pairs):
        paper = add_paper(chair.survey, f"Paper {at}", status="candidate")
        for person, answer in [(first, a), (second, b)][:: 1 if at % 2 else -1]:
            vote(person, paper, answer, "Fish")
    found = agreement(chair.member)
    assert (found["papers"], found["agreed"]) == (12, 8)
    assert found["cohen_kappa"] == pytest.approx(cohens_kappa(table).kappa)
    assert "same vote on 8 of 12 candidates" in words_of(chair.get("differences"))


@pytest.mark.parametrize(
    ("text", "keywords", "marked"),
    [
        ("An OS for Oscar", ["os"], ["OS"]),
        ("Fuzzing fuzzers, unfuzzed", ["fuzz*"], ["Fuzzing", "fuzzers"]),
        ("A side-channel, a side  channel", ["side", "side channel"], ["side-channel", "side  channel"]),
        ("C++ (a.b) axb", ["c++", "a.b", "*"], ["C++", "a.b"]),
        ("Nothing", [], []),
    ],
)
def test_keywords(text, keywords, marked):
    found = pieces(text, keywords)
    assert [piece.text for piece in found if piece.is_keyword] == marked
    assert "".join(piece.text for piece in found) == text


def test_a_screener_searches_and_goes_on_after_a_conflict(chair, first, herons):
    use(chair, 2, keywords=["<b>", "wad*"])
    storks, _, _ = (
        add_paper(chair.survey, title, status="candidate", abstract=abstract)
        for title, abstract in (("Storks", "<b> waders"), ("Pike", "A fish"), ("Egrets", "More waders"))
    )
    assert "<mark>&lt;b&gt;</mark> <mark>waders</mark>" in first.get("screening", q="waders").text
    onward = first.post("paper-screen", storks, decision="conflict", q="waders").url
    assert first.client.get(onward).context["paper"].title == "Egrets"
    assert "No candidate that waits for you matches" in first.get("screening", q="storks").text


def test_screeners_may_open_a_pdf_only_while_its_paper_is_a_candidate(chair, first, second, observer, herons):
    documents.attach(chair.member, herons, ContentFile(typeset("Made up."), name="a.pdf"))
    assert [person.get("document", herons).status_code for person in (first, observer)] == [200, 404]
    vote(first, herons, True)
    vote(second, herons, True)
    with pytest.raises(Http404):
        access.document_or_404(first.member, herons.pk)
