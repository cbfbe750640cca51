import pytest
from django.core.management import CommandError, call_command

from surveyapp.actions.papers import editing
from surveyapp.models import Membership, Survey


def test_two_reviewers_are_the_default(db):
    call_command("create_survey", "bench")
    assert editing.add_paper(Membership.objects.get(is_operator=True), {"title": "Made Up"}).seats == 2


def test_one_reviewer_and_a_share(db):
    call_command("create_survey", "bench", "--reviewers", "1", "--second-share", "0.25")
    operator = Membership.objects.get(is_operator=True)
    for number in range(8):
        editing.add_paper(operator, {"title": f"Made-up Paper {number}", "year": 2015})
    assert sorted(operator.survey.papers.values_list("seats", flat=True)) == [1] * 6 + [2] * 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--reviewers 3", "invalid choice"),
        ("--second-share 0.1", "Choose one reviewer"),
        ("--reviewers 1 --second-share 10", "10% is 0.1"),
        ("--reviewers 1 --second-share nan", "from 0 to 100%"),
    ],
)
def test_a_design_that_cannot_be_is_refused(db, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("create_survey", "bench", *arguments.split())
    assert not Survey.objects.exists()
