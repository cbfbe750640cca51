"""No conflict that a HotCRP file tells of is missed, and none that it hides is taken for none."""

import json

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command

from surveyapp import access
from surveyapp.actions import assignments
from surveyapp.actions.accounts import links
from surveyapp.actions.papers import duplicates
from surveyapp.actions.team import conflicts, joining, members
from surveyapp.errors import Refused
from surveyapp.formats import hotcrp
from surveyapp.imports.ratings import importing as ratings_import
from surveyapp.imports.submissions.plan import plan
from surveyapp.models import AuthorAddress, Conflict, Job, Membership, Paper
from surveyapp.worker import tasks
from tests.cast import add_paper, add_user, run_jobs, words_of
from tests.hotcrp_site import PCCONFLICTS, PCINFO, TITLES, as_json, submission
from tests.imports.test_submissions import bring, messages, submitted

STUDENT = "a.student@example.org"
BY_STUDENT = as_json(submission(3, authors=[{"email": "A.Student@example.org", "first": "A"}]), submission(12))
EDITION = as_json(*(submission(pid) for pid in TITLES))
AUTHORS = f"""paper,title,given_name,family_name,email,affiliation,iscontact
3,Moats for Heaps,A,Student,{STUDENT},Nowhere,yes
3,Moats for Heaps,No,Address,,Nowhere"""


def barred(person):
    return {paper.submission_id for paper in Paper.objects.filter(pk__in=access.conflicted_ids(person))}


def test_a_paper_with_hidden_conflicts_is_named_and_comes_with_its_administrators_export(chair):
    result = bring(chair, as_json(submission(3, submitted_at=1), submission(12, submitted_at=1, pc_conflicts={})))
    assert (result["added"], result["skipped"]) == (1, 1)
    assert "#3, “Moats for Heaps”" in messages(result)
    assert "administrator" in messages(result)
    bring(chair, json.dumps(submission(3, submitted_at=1, pc_conflicts={chair.user.email: "personal"})))
    assert chair.get("paper", submitted(3)).status_code == 404


def test_files_that_bring_no_conflicts_say_so(chair):
    assert "data.csv brings no conflicts" in messages(bring(chair, "ID,Title,Status\n3,Moats for Heaps,Submitted"))
    assert "names no conflicts" in messages(bring(chair, EDITION))
    assert messages(bring(chair, as_json(submission(3, pc_conflicts={})))) == ""


@pytest.mark.parametrize("key", ["authors", "contacts"])
def test_a_member_cannot_be_given_their_own_paper_and_authors_stay_off_the_team(chair, first, key):
    bring(chair, as_json(submission(3, **{key: [{"email": first.user.email}, {"email": STUDENT}]})))
    with pytest.raises(Refused, match="conflict"):
        assignments.assign(chair.member, submitted(3), first.member)
    assert Membership.objects.team().count() == 2
    assert STUDENT not in chair.get("team").text + chair.get("paper", submitted(3)).text


def _invited(chair):
    return members.invite(chair.member, STUDENT).member


def _made_chair(chair):
    return members.add_chair(chair.member, STUDENT).member


def _given_an_address(chair):
    return members.renew_link(chair.member, members.invite(chair.member, name="Someone").member, STUDENT).member


def _joined_with_it(chair):
    invited = members.invite(chair.member, "elsewhere@example.org")
    joining.join(links.open_invitation(invited.link.split("/")[2]), add_user("A Student"))
    return invited.member


def _on_the_committee(chair):
    bring(chair, f"{PCINFO}\nA,Student,{STUDENT},X,pc")
    return Membership.objects.get(email=STUDENT)


def _linked(chair):
    members.link(chair.member, _invited(chair), chair.member)
    return chair.member


def _named_in_ratings(chair):
    rows = f"paper,year,reviewer,A1,B4,F1\nAnother,2026,{STUDENT},correct,correct,correct"
    tasks.run_inline(ratings_import.start(chair.member, rows.encode()))
    return Membership.objects.get(email=STUDENT)


def _invited_again(chair):
    members.remove(chair.member, _invited(chair))
    return _invited(chair)


@pytest.mark.parametrize(
    "arrival",
    [
        _invited,
        _made_chair,
        _given_an_address,
        _joined_with_it,
        _on_the_committee,
        _linked,
        _named_in_ratings,
        _invited_again,
    ],
)
def test_an_author_who_comes_later_has_the_conflict(chair, arrival):
    bring(chair, BY_STUDENT)
    assert barred(arrival(chair)) == {"3"}


def test_the_list_of_authors_brings_their_conflicts(chair):
    bring(chair, EDITION)
    bring(chair, AUTHORS)
    assert barred(_invited(chair)) == {"3"}


def test_authors_outlast_a_merge_and_the_deletion_of_the_duplicate(chair):
    kept = add_paper(chair.survey, "Moats, as first called")
    bring(chair, BY_STUDENT)
    duplicates.merge(chair.member, kept.pk, submitted(3).pk)
    Paper.objects.filter(merged_into=kept).delete()
    assert access.conflicted_ids(_invited(chair)) == {kept.pk}


@pytest.mark.parametrize("year", [2026, None, 2025])
def test_a_conflicted_chair_binds_others_on_a_paper_added_by_hand(chair, first, second, year):
    paper = add_paper(chair.survey, TITLES[3], first, year=year)
    conflicts.declare(chair.member, paper)
    bring(chair, as_json(submission(3, pc_conflicts={first.user.email: True}, contacts=[second.user.email])))
    assert [access.conflicted_ids(each.member) for each in (first, second)] == [{paper.pk}] * 2
    assert (Paper.objects.count(), access.own_reviews(first.member).count()) == (1, 0)


def test_a_paper_added_by_hand_joins_the_edition_with_its_conflicts(chair, first):
    paper = add_paper(chair.survey, TITLES[3], year=2026, venue="The Conference")
    data = as_json(submission(3, pc_conflicts={first.user.email: True}))
    assert "1 paper that was already here now has the venue “Conf”." in bring(chair, data)["lines"]
    assert bring(chair, data)["added"] == 0
    assert access.conflicted_ids(first.member) == {paper.pk}


def test_a_namesake_without_a_year_is_guarded_too(chair, first):
    paper = add_paper(chair.survey, TITLES[3], year=None)
    bring(chair, as_json(submission(3, pc_conflicts={first.user.email: True})))
    assert paper.pk in access.conflicted_ids(first.member)


def test_an_edition_keeps_its_spelling(chair):
    bring(chair, as_json(submission(3)))
    assert "spelt “Conf”" in bring(chair, EDITION, venue="conf.")["lines"][-1]
    assert list(Paper.objects.values_list("venue", flat=True)) == ["Conf"] * 3


@pytest.mark.parametrize("data", [EDITION, PCCONFLICTS])
@pytest.mark.parametrize("edition", [{"venue": "Conf26"}, {"year": 2062}])
def test_the_same_ids_and_titles_under_another_edition_are_asked_about(chair, data, edition):
    bring(chair, EDITION)
    with pytest.raises(Refused, match=r"Conf 2026 already has \d of these papers"):
        bring(chair, data, **edition)
    assert Paper.objects.count() == 3


def test_one_resubmission_with_its_old_id_is_no_reason_to_ask(chair):
    bring(chair, EDITION, year=2025)
    assert bring(chair, as_json(submission(3), submission(12, title="New"), submission(14, title="Too")))["added"] == 3


def test_the_command_can_say_that_it_is_another_edition_which_keeps_the_conflicts(chair, first, tmp_path):
    bring(chair, BY_STUDENT)
    conflicts.add(chair.member, first.member, submitted(12))
    (tmp_path / "data.json").write_bytes(EDITION)
    command = ("import_papers", "study", str(tmp_path / "data.json"), "--venue=Conf", "--year=2027")
    with pytest.raises(CommandError, match="--new-edition"):
        call_command(*command)
    call_command(*command, "--new-edition")
    assert submitted(12, 2027).pk in access.conflicted_ids(first.member)
    assert submitted(3, 2027).pk in access.conflicted_ids(_invited(chair))


@pytest.mark.parametrize(("answer", "venues"), [("same", {"Conf"}), ("new", {"Conf", "Conf26"})])
def test_the_page_offers_editions_and_takes_an_answer_once(chair, answer, venues):
    bring(chair, EDITION)
    assert "Conf 2026 (3 papers)" in words_of(chair.get("hotcrp-import"))
    chair.post("hotcrp-import", file=ContentFile(EDITION, name="data.json"), venue="Conf26", year=2026)
    run_jobs()
    asked = Job.objects.filter(state="failed").get()
    assert "Which edition is this file from?" in chair.get("hotcrp-job", asked).text
    assert chair.post("hotcrp-job", asked, edition=answer).url == chair.post("hotcrp-job", asked, edition="new").url
    run_jobs()
    assert set(Paper.objects.values_list("venue", flat=True)) == venues
    assert Job.objects.get(params__answers=asked.pk).state == "done"


def test_planning_stores_nothing(chair):
    planned = plan(chair.member, hotcrp.read(ContentFile(BY_STUDENT)), "Conf", 2026)
    assert [step.adds for step in planned.steps] == [True, True]
    assert not any(model.objects.exists() for model in (Paper, Conflict, AuthorAddress))


def test_unlisted_members_are_added_and_disabled_ones_get_no_papers(chair):
    def committee(*disabled):
        rows = [f"Some,{n},pc{n}@example.org,{'yes' if n in disabled else ''},unlistedpc" for n in (1, 2, 3)]
        return "\n".join(["given_name,family_name,email,disabled,roles", *rows])

    def assignable():
        return set(Membership.objects.team().filter(takes_reviews=True).values_list("name", flat=True))

    assert "pc1@example.org is disabled" in messages(bring(chair, committee(1)))
    assert assignable() == {"Some 2", "Some 3"}
    members.invite(chair.member, "pc3@example.org")
    assert "but invited here: Some 3" in bring(chair, committee(1, 2, 3))["lines"][-1]
    assert assignable() == {"Some 3"}
