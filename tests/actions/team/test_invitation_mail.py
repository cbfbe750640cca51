"""Invitations that the mail server does not take are sent later."""

import re

import pytest
from django.utils import timezone

from surveyapp.actions.accounts import links
from surveyapp.actions.team import invitation_mail, joining, members
from surveyapp.models import Invitation, Job, Routine
from surveyapp.worker import tasks
from tests.cast import PASSWORD, run_jobs, words_of
from tests.mail_server import serving_mail

ADA = "ada@example.org"


@pytest.fixture
def server(settings):
    with serving_mail(settings) as server:
        yield server


@pytest.fixture
def unsent(chair, server):
    """An invitation made while the mail server was failing."""
    invited = members.invite(chair.member, ADA)
    server.limit = 0
    assert members.send_invitations(chair.member, [invited]) == set()
    server.limit = 20
    return invited


def after_the_pause():
    Invitation.objects.exclude(mail_due_at=None).update(mail_due_at=timezone.now())
    Routine.objects.all().delete()
    tasks.run_routine("invitations")


def opened(text):
    return links.open_invitation(re.search(r"/join/([\w-]+)/", text)[1])


def test_it_is_sent_once_with_a_link_of_its_own(server, unsent):
    invitation_mail.send_again()
    assert server.received == []
    server.limit = 0
    after_the_pause()
    assert Invitation.objects.count() == 1
    server.limit = 20
    after_the_pause()
    after_the_pause()
    [letter] = server.received
    mailed = letter.get_content()
    assert (letter["To"], "as reviewer" in mailed) == (ADA, True)
    assert opened(mailed).membership == opened(unsent.link).membership == unsent.member
    joining.sign_up(opened(mailed), ADA, "Ada", PASSWORD)
    assert opened(unsent.link) is None


@pytest.mark.parametrize("ending", ["joined", "removed", "renewed", "expired"])
def test_what_ends_the_attempts(chair, server, unsent, ending):
    match ending:
        case "joined":
            joining.sign_up(opened(unsent.link), ADA, "Ada", PASSWORD)
        case "removed":
            members.remove(chair.member, unsent.member)
        case "renewed":
            members.renew_link(chair.member, unsent.member)
        case "expired":
            Invitation.objects.update(expires_at=timezone.now())
    after_the_pause()
    assert server.received == []


def test_the_page_says_which_are_tried_again(chair, server):
    server.replies = {"later@example.org": 450, "never@example.org": 550}
    people = [members.invite(chair.member, f"{name}@example.org").member.pk for name in ("now", "later", "never")]
    assert "Waiting to start" in chair.post("links-renew", member=people, send="on").text
    assert server.received == []
    run_jobs()
    page = words_of(chair.get("job-progress", Job.objects.get()))
    for line in ("Sent 1 invitation.", "by itself: later@example.org.", "yourself: never@example.org."):
        assert line in page
    server.replies = {}
    after_the_pause()
    assert server.recipients == ["now@example.org", "later@example.org"]


@pytest.mark.parametrize("runs", [(run_jobs, after_the_pause), (after_the_pause, run_jobs)])
def test_the_job_and_the_routine_send_one_letter_between_them(chair, server, runs):
    invited = members.invite(chair.member, ADA)
    job = invitation_mail.start(chair.member, [invited.link])
    for run in runs:
        run()
    [letter] = server.received
    assert opened(letter.get_content()).membership == opened(invited.link).membership == invited.member
    assert invitation_mail.mailed_by(job) == invitation_mail.Mailed(sent=[ADA])
    assert invited.link.split("/")[-2] not in str(job.params)


def test_whoever_is_removed_while_the_job_runs_gets_no_letter(chair, server, monkeypatch):
    ada, bo = (members.invite(chair.member, address) for address in (ADA, "bo@example.org"))
    job = invitation_mail.start(chair.member, [ada.link, bo.link])
    monkeypatch.setattr(invitation_mail.jobs, "progress", lambda *_: members.remove(chair.member, bo.member))
    run_jobs()
    assert server.recipients == [ADA]
    assert invitation_mail.mailed_by(job) == invitation_mail.Mailed(sent=[ADA], withdrawn=["bo@example.org"])
