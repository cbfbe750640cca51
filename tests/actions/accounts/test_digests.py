from datetime import timedelta
from smtplib import SMTPRecipientsRefused, SMTPServerDisconnected

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.utils import timezone

from surveyapp.actions import assignments
from surveyapp.actions.accounts import digests
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.surveys import lifecycle
from surveyapp.actions.team import conflicts
from surveyapp.worker import tasks
from tests.cast import add_paper, outcome


@pytest.fixture(autouse=True)
def mail_is_set_up(settings):
    settings.MAIL_IS_SET_UP = True


@pytest.fixture
def next_day(monkeypatch, mailoutbox):
    """Moves the clock a day on, and gives the digests that then go out, by address."""

    def run():
        later = timezone.now() + timedelta(days=1)
        monkeypatch.setattr(timezone, "now", lambda: later)
        mailoutbox.clear()
        digests.send_digests()
        return {message.to[0]: message.body for message in mailoutbox}

    return run


def test_the_routine_tells_of_new_work_once_a_day_at_most(survey, first, second, paper, mailoutbox, next_day):
    tasks.run_routine("digests")
    assert [message.to for message in mailoutbox] == [[first.user.email], [second.user.email]]
    add_paper(survey, "One More", first)
    assert digests.send_digests() == 0
    [body] = next_day().values()
    assert "Papers assigned to you: 2 (1 new)" in body
    assert first.url("work") in body
    assert next_day() == {}


def test_notices_follow_a_dispute_and_carry_no_verdict(chair, first, second, third, paper, next_day):
    first.submit(paper, note="heron-41", B4="flawed")
    second.submit(paper)
    ready = next_day()[second.user.email]
    assert "ready to reconcile: 1" in ready
    reconciling.call_arbiter(first.member, outcome(paper, "B4"), "egret-17", version=1)
    needed = next_day()[chair.user.email]
    assert "need an arbiter" in needed
    reconciling.appoint_arbiter(chair.member, paper, third.member)
    asked = next_day()[third.user.email]
    assert "asked to arbitrate: 1" in asked
    for secret in ("heron-41", "egret-17", "flawed", "b4", paper.title.lower()):
        assert secret not in (ready + needed + asked).lower()


def test_reminders_come_before_the_deadline_and_weekly_after_it(chair, first, second, paper, next_day):
    lifecycle.change_settings(chair.member, version=1, review_deadline=timezone.localdate() + timedelta(days=10))
    second.submit(paper)
    mails = {days_left: next_day() for days_left in range(9, -10, -1)}
    assert [days for days, sent in mails.items() if first.user.email in sent] == [9, 7, 2, 0, -1, -8]
    assert [days for days, sent in mails.items() if chair.user.email in sent] == [-1, -8]
    assert not any(second.user.email in sent for sent in mails.values())
    assert "overdue since" in mails[-1][first.user.email]


def test_a_conflicted_chair_hears_nothing_of_the_paper(chair, first, paper, next_day):
    assignments.hand_back(first.member, first.review_of(paper))
    conflict = conflicts.add(chair.member, chair.member, paper)
    assert chair.user.email not in next_day()
    conflicts.lift(chair.member, conflict)
    assert "lost a reviewer: 1" in next_day()[chair.user.email]


def test_nothing_goes_out_unwanted(chair, first, second, paper, settings, next_day):
    settings.MAIL_IS_SET_UP = False
    assert next_day() == {}
    settings.MAIL_IS_SET_UP = True
    lifecycle.close(chair.member)
    assert next_day() == {}
    lifecycle.reopen(chair.member)
    assert "Your digests are off" in first.client.post("/accounts/digests/", {"digests": "off"}, follow=True).text
    assert list(next_day()) == [second.user.email]


@pytest.mark.parametrize(("error", "reached"), [(SMTPRecipientsRefused({}), 1), (SMTPServerDisconnected(), 0)])
def test_a_digest_that_fails_is_sent_at_the_next_run(first, paper, monkeypatch, mailoutbox, error, reached):
    send = EmailBackend.send_messages

    def fail_for_first(self, messages):
        if messages[0].to == [first.user.email]:
            raise error
        return send(self, messages)

    with monkeypatch.context() as patch:
        patch.setattr(EmailBackend, "send_messages", fail_for_first)
        assert digests.send_digests() == reached
    digests.send_digests()
    assert len({message.to[0] for message in mailoutbox}) == len(mailoutbox) == 2
