"""Members' names in feedback for authors."""

import pytest

from surveyapp.queries.committees.feedback import feedback
from tests.cast import add_paper, add_person


@pytest.fixture
def noted(chair):
    alice, zoe = add_person(chair.survey, "Alice Page"), add_person(chair.survey, "Zoë van Will")
    add_person(chair.survey, "Wei Zhang")

    def finished_with(note):
        paper = add_paper(chair.survey, "Moats", alice, zoe)
        alice.submit(paper, note=note, B4="flawed")
        zoe.submit(paper, B4="flawed")
        return paper

    return finished_with


@pytest.mark.parametrize(
    ("note", "expected", "doubtful"),
    [
        ("as alice said", "as X said", ["alice"]),
        ("cc @alice, @alice.page.", "cc X, X.", []),
        ("@ally agrees", "X agrees", ["@ally"]),
        ("ALICE  PAGE (alice.page@example.org)", "X (X)", []),
        ("Page 7 has no spread, says Page", "Page 7 has no spread, says X", ["Page", "Page"]),
        ("this page will do for a van", "this page will do for a van", ["page", "will"]),
        ("Zoe’s point", "X’s point", ["Zoe"]),
        ("Zhang et al. did it; ask Wei Zhang", "Zhang et al. did it; ask X", ["Zhang"]),
        ("malice on example.org", "malice on example.org", []),
    ],
)
def test_sure_names_go_and_doubtful_words_are_listed(chair, noted, note, expected, doubtful):
    written = feedback(chair.member, noted(note))
    assert f"Reason: {expected}\n" in written.text.replace("[a reviewer]", "X")
    assert [doubt.word for doubt in written.doubts] == doubtful


def test_the_chair_decides_each_place(chair, noted):
    paper = noted("Alice sends to Bob, as Page 7 told me")
    alice, page = chair.get("feedback", paper).context["feedback"].doubts
    decided = chair.get("feedback", paper, **{alice.key: "word", page.key: "name"}).context["feedback"]
    assert "Alice sends to Bob, as [a reviewer] 7 told me" in decided.text
