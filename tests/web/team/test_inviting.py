import pytest

from surveyapp.actions.team import members
from surveyapp.formats.people import doubt_about, read_people
from tests.cast import words_of

SHEET = "Name\tE-mail\nAda Roe\tada@example.org\ngus.example.org\nBo Doe"


def roles(chair):
    return dict(chair.survey.members.team().exclude(pk=chair.member.pk).values_list("name", "role"))


def ticked(page):
    return [row.key for row in page.context["rows"] if not row.doubt]


@pytest.mark.parametrize(
    ("text", "doubtful"),
    [
        (SHEET, ["Name E-mail", "gus.example.org"]),
        ("first,last,email,affiliation\nJo,Doe,jo@x.org,X", ["first,last,email,affiliation"]),
        ("Naam;Adres\nJo;jo@x.org\nAl;al@x.org", ["Naam;Adres"]),
        ("Gus <gus at example.org>\n---", ["Gus <gus at example.org", "---"]),
        ("J.R.R. Tolkien\nDr.Jo Doe\nA. Mail\n李明\nSt. John", []),
    ],
)
def test_lines_that_may_not_be_people(text, doubtful):
    people = read_people(text)
    assert [person.name for person in people if doubt_about(person, people)] == doubtful


@pytest.mark.parametrize("step", [{"step": "preview"}, {}])
def test_a_list_is_previewed_and_only_those_ticked_are_invited(chair, step):
    page = chair.post("invite", people=SHEET, role="reviewer", **step)
    assert (ticked(page), roles(chair)) == (["ada@example.org", "Bo Doe"], {})
    assert "gus.example.org\nBo Doe</textarea>" in chair.post("invite", people=SHEET, role="reviewer", step="edit").text
    assert chair.post("invite", people=SHEET, role="reviewer", step="invite").status_code == 400
    chair.post("invite", people=SHEET, role="reviewer", step="invite", person=ticked(page))
    assert roles(chair) == {"Ada Roe": "reviewer", "Bo Doe": "reviewer"}


def test_inviting_again_changes_the_role_and_asks_about_those_who_have_joined(chair, first, second, paper):
    members.invite(chair.member, "ada@example.org", "Ada")
    typed = {"people": f"ada@example.org\n{first.user.email}\n{second.user.email}", "role": "chair"}
    page = chair.post("invite", step="preview", **typed)
    assert ticked(page) == ["ada@example.org"]
    assert words_of(page).count("Changes from reviewer to chair") == 3
    chair.post("invite", step="invite", person=["ada@example.org", first.user.email], **typed)
    assert roles(chair) == {"Ada": "chair", "First Reader": "chair", "Other Reader": "reviewer"}
    assert members.invite(chair.member, "ada@example.org").member.role == "chair"
    assert "Would lose 1 seat" in chair.post("invite", people=second.user.email, role="observer").text
