import re

import pytest
from django.core import serializers

from surveyapp import access
from surveyapp.actions.accounts import links, tokens
from surveyapp.actions.profiles import deleting, editing
from surveyapp.actions.surveys import lifecycle
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.actions.team import authors, conflicts, joining, members
from surveyapp.actions.team.addresses import bound_at
from surveyapp.errors import Refused
from surveyapp.formats.people import Person as Listed
from surveyapp.imports.ratings.importing import import_ratings
from surveyapp.models import Event, Membership, Review, User
from surveyapp.operations import integrity
from surveyapp.queries.committees.names import NameRemover, TeamNames
from tests.cast import PASSWORD, SMALL_CHECKLIST, Person, add_paper, add_person, outcome, words_of
from tests.mail_server import wait_for_mail
from tests.signing_in import give_second_factor, who, with_password

NEW = "moved@example.org"


def conflicted(member):
    return [title for _, title in access.conflicted_titles(member)]


def join(chair, user, email=""):
    invited = members.invite(chair.member, email, "Guest")
    joining.join(links.open_invitation(invited.link.split("/")[2]), user)
    return invited.member


def test_a_new_name_shows_in_every_survey(chair, first):
    other = create_survey(first.user, "other", SMALL_CHECKLIST)
    assert first.client.post("/accounts/profile/", {"name": "  Ada   Marsh "}).status_code == 302
    assert {member.name for member in Membership.objects.filter(pk__in=[first.member.pk, other.pk])} == {"Ada Marsh"}
    assert "It was First Reader." in chair.get("history").text
    assert "cannot hold" in first.client.post("/accounts/profile/", {"name": chair.user.email}).text


def test_without_mail_an_address_changes_at_once(chair, first, second):
    old = first.user.email
    assert first.client.get("/accounts/address/").url.startswith("/accounts/reauthenticate/")
    first.client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    assert "Another account" in first.client.post("/accounts/address/", {"email": second.user.email.upper()}).text
    first.client.post("/accounts/address/", {"email": "Moved@example.org"})
    assert (who(first.client), who(with_password(NEW)), who(with_password(old))) == (NEW, NEW, None)
    assert NEW in chair.get("team").text
    assert old not in chair.get("team").text
    assert "nobody has verified" in chair.get("member", first.member).text


def test_few_addresses_can_be_tried(first):
    browser = with_password(first.user.email)
    statuses = [browser.post("/accounts/address/", {"email": f"{n}@example.org"}).status_code for n in range(6)]
    assert statuses == [302] * 5 + [429]


def test_with_mail_the_new_address_confirms(first, second, settings, mailoutbox, django_capture_on_commit_callbacks):
    settings.MAIL_IS_SET_UP = True
    old, browser = first.user.email, with_password(first.user.email)
    browser.post("/accounts/address/", {"email": NEW})
    assert mailoutbox[0].to == [NEW]
    link = re.search(r"/accounts/\S+", mailoutbox[0].body)[0]
    assert NEW in browser.get(link).text
    assert who(browser) == old
    assert "another account" in second.client.post(link).text
    with django_capture_on_commit_callbacks(execute=True):
        browser.post(link)
    wait_for_mail()
    assert who(browser) == NEW
    assert mailoutbox[1].to == [old]
    assert "was used" in browser.post(link).text


def test_a_new_address_brings_its_conflicts_and_no_rights(chair, first, paper, survey):
    listed = add_paper(survey, "Listed")
    absent = members.invite(chair.member, NEW, role="chair").member
    conflicts.add(chair.member, absent, listed)
    authors.remember([(NEW, paper.pk)])
    editing.ask_for_address(first.user, NEW)
    assert conflicted(first.member) == [paper.title, "Listed"]
    assert not access.own_reviews(first.member).exists()
    assert list(access.memberships(first.user).values_list("pk", "role")) == [(first.member.pk, "reviewer")]


def test_history_says_declared_only_of_a_conflict_that_was(chair, first, second, paper, survey):
    authors.remember([(NEW, paper.pk)])
    editing.ask_for_address(first.user, NEW)
    history = words_of(chair.get("history"))
    assert "got a conflict" in history
    assert "It came with an email address." in history
    assert "declared" not in history
    conflicts.declare(second.member, paper)
    assert "declared a conflict" in words_of(chair.get("history"))


def test_every_earlier_address_still_binds(chair, first, survey):
    everywhere = [first.user.email, "between@example.org", NEW]
    for address in everywhere[1:]:
        editing.ask_for_address(first.user, address)
    found = members.add_members(chair.member, [Listed("", address) for address in everywhere])
    assert found == bound_at(survey.pk, everywhere) == {address: [first.member] for address in everywhere}


def test_an_earlier_address_binds_in_a_survey_joined_later(chair, survey):
    user = User.objects.create_user("author@example.org", "An Author")
    authors.remember([(user.email, add_paper(survey, "Theirs").pk)])
    editing.ask_for_address(user, NEW)
    assert conflicted(join(chair, user)) == ["Theirs"]


def test_deleting_keeps_verdicts_under_a_neutral_name(chair, second, survey):
    user = User.objects.create_user("zoe.quill@example.org", "Zoe Quill", PASSWORD)
    member = join(chair, user, "zq@example.org")
    zoe = Person(Membership.objects.get(pk=member.pk))
    done, begun = add_paper(survey, "Done", zoe, second), add_paper(survey, "Begun", zoe, second)
    zoe.submit(done, note="egret-17")
    second.submit(done)
    zoe.answer(begun, note="heron-41")
    editing.rename(user, "Zoe Quill-Marsh")
    editing.ask_for_address(user, "quill@example.org")
    tokens.create(user, "Script")
    browser = with_password(user.email)
    give_second_factor(user)
    assert who(zoe.client) == user.email

    assert "1 unfinished review" in browser.get("/accounts/delete/").text
    assert "Nothing was deleted" in browser.post("/accounts/delete/", {"confirmation": "yes"}).text
    assert "is deleted" in browser.post("/accounts/delete/", {"confirmation": user.email}, follow=True).text
    assert not User.objects.filter(pk=user.pk).exists()
    assert who(zoe.client) is None
    verdict = outcome(done, "A1").first_verdict
    assert (verdict.note, verdict.review.reviewer.name) == ("egret-17", "Former member 1")
    assert not Review.objects.seated().filter(reviewer=member).exists()
    stored = serializers.serialize("json", [*Membership.objects.all(), *Event.objects.all()])
    assert not re.search("(?i)zoe|quill|zq@", stored)
    assert "Former member 1" not in chair.get("team").text
    assert integrity.faults() == []


def test_a_last_chair_hands_over_first(chair, survey):
    members.invite(chair.member, "absent@example.org", role="chair")
    lifecycle.close(chair.member)
    with pytest.raises(Refused, match="last chair of “A made-up study”"):
        deleting.delete(chair.user, chair.user.email)
    add_person(survey, "Next Chair", "chair")
    deleting.delete(chair.user, chair.user.email)
    assert list(User.objects.values_list("name", flat=True)) == ["Next Chair"]


def test_deleting_and_joining_anew_sheds_no_conflict(chair, first, survey):
    conflicts.add(chair.member, first.member, add_paper(survey, "Theirs"))
    deleting.delete(first.user, first.user.email)
    assert conflicted(join(chair, User.objects.create_user(first.user.email, "Back Again"))) == ["Theirs"]


@pytest.mark.parametrize("deletes", [False, True])
def test_what_knew_the_old_name_still_does(chair, survey, deletes):
    zoe = add_person(survey, "Zoe Quill")
    ratings = b"title,year,reviewer,A1,B4,F1\nRated,2015,Zoe Quill,correct,flawed,n/a\n"
    import_ratings(chair.member, ratings)
    if deletes:
        deleting.delete(zoe.user, zoe.user.email)
    else:
        editing.rename(zoe.user, "Ada Marsh")
    import_ratings(chair.member, ratings)
    assert Review.objects.get().reviewer == zoe.member
    assert not survey.members.filter(name="Zoe Quill").exists()
    remover = NameRemover(TeamNames(survey.pk), [zoe.member.pk], "[name]", {})
    assert remover.without_names("Quill found the former member wrong", "A1") == "[name] found the former member wrong"
