import re

import pytest
from django.core.management import CommandError, call_command

from surveyapp.models import Membership, Survey
from tests.cast import PASSWORD, add_user


def test_without_a_chair_it_prints_a_link_for_one(db, client, capsys):
    call_command("create_survey", "bench")
    link = re.search(r"/join/\S+", capsys.readouterr().out)[0]
    client.post(link, {"name": "New Chair", "email": "new@example.org", "password": PASSWORD})
    assert Membership.objects.team().get().user.name == "New Chair"
    assert Membership.objects.team().get().is_chair


def test_an_existing_account_becomes_the_chair(db):
    user = add_user("Old Hand")
    call_command("create_survey", "bench", chair=user.email.upper())
    assert Membership.objects.team().get().user == user


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a b"], "cannot be a survey’s address"),
        (["ok", "--checklist", "nope"], "neither a file nor a built-in checklist .benchmarking-flaws"),
        (["ok", "--chair", "nobody"], "not an e-mail address"),
    ],
)
def test_a_refusal_names_the_cause(db, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("create_survey", *arguments)
    assert not Survey.objects.exists()


@pytest.mark.parametrize("address", [[], ["new@example.org"]])
def test_add_chair_replaces_a_lost_link(db, client, capsys, address):
    call_command("create_survey", "bench", *(f"--chair={each}" for each in address), "--synthetic")
    call_command("add_chair", "bench", *address)
    lost, fresh = re.findall(r"/join/\S+", capsys.readouterr().out)
    assert client.get(lost).status_code == 404
    client.post(fresh, {"name": "New Chair", "email": "new@example.org", "password": PASSWORD})
    chair = Membership.objects.team().get()
    assert (chair.user.name, chair.is_chair, chair.survey.synthetic) == ("New Chair", True, True)


def test_add_chair_promotes_a_member_and_only_invites_an_outsider(survey, first, capsys):
    outsider = add_user("Old Hand")
    with pytest.raises(CommandError, match="nobody has verified"):
        call_command("add_chair", survey.slug, first.user.email)
    call_command("add_chair", survey.slug, first.user.email, "--promote")
    assert "/join/" not in capsys.readouterr().out
    call_command("add_chair", survey.slug, outsider.email)
    assert "/join/" in capsys.readouterr().out
    first.member.refresh_from_db()
    assert (first.member.is_chair, first.member.takes_reviews) == (True, True)
    assert not Membership.objects.filter(user=outsider).exists()


def test_add_chair_gives_no_rights_to_a_member_who_is_named_chair(survey, first, capsys):
    Membership.objects.filter(pk=first.member.pk).update(name="Chair")
    for _ in range(2):
        call_command("add_chair", survey.slug)
        assert "/join/" in capsys.readouterr().out
    assert sorted(Membership.objects.filter(name="Chair").values_list("role", "user")) == [
        ("chair", None),
        ("reviewer", first.user.pk),
    ]
