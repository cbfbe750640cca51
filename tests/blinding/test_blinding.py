"""Every route, as every role, with secrets planted in unrevealed reviews.

New routes join by themselves. If one fails as not covered, give it something to show in `world.py`.
"""

import difflib
import re
import uuid
from datetime import datetime
from unittest import mock

import pytest
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core import mail
from django.utils import timezone

from surveyapp.models import Survey
from surveyapp.worker import tasks
from tests.blinding.walk import routes, same_luck, undone, walk
from tests.blinding.world import REVEALED, SECRET, TITLE, build, flip
from tests.cast import run_jobs

# Role -> whether it may see the disputed paper's title, and all else about that paper.
ROLES = {
    "chair": (True, True),
    "partner": (True, True),
    "arbiter": (True, True),
    "conflicted chair": (True, False),
    "bystander": (False, False),
    "observer": (False, False),
    "removed": (False, False),
    "outsider": (False, False),
    "site manager": (False, False),
    "nobody": (False, False),
}
QUICK = ("partner",)  # CI walks as the other roles too
ONLY_IN_THE_DEMO = {"accounts/demo/"}


@pytest.fixture
def world(db, settings, role):
    settings.MAIL_IS_SET_UP = True
    settings.ACCOUNT_REAUTHENTICATION_TIMEOUT = float("inf")  # or the account's pages would only ask for a password
    moment = timezone.now()
    stopped = type("Stopped", (datetime,), {"now": lambda tz: moment})
    with (
        mock.patch("django.utils.timezone.datetime", stopped),
        mock.patch("django.contrib.humanize.templatetags.humanize.datetime", stopped),
        mock.patch.object(PasswordResetTokenGenerator, "_now", return_value=datetime.now()),
    ):
        yield build(role)


def everything(world, role, *, flipped=False):
    """All that the role is answered and mailed."""
    person = world.people.get(role)
    if person:
        person.client.get("/")
    with undone():
        if flipped:
            flip()
        Survey.objects.update(stamp=uuid.uuid4())  # nothing cached may stand in for a fresh answer
        mail.outbox.clear()
        with same_luck():
            run_jobs()
            for name in tasks.ROUTINES:
                tasks.run_routine(name)
        letters = [
            f"{letter.subject}\n{letter.body}" for letter in mail.outbox if person and person.user.email in letter.to
        ]
        answers = walk(person, world.arguments_for(role))
    return answers, {("MAIL", ""): "\n".join(letters)} | {key: f"{a.status}\n{a.content}" for key, a in answers.items()}


def where(word, texts):
    return [key for key, text in texts.items() if word in text]


def comparable(method, text):
    # PostgreSQL does not roll ids back, so the id of what a write made differs between two walks.
    return text if method in ("GET", "MAIL") else re.sub(r"\d+", "0", text)


@pytest.mark.parametrize(
    "role", [role if role in QUICK else pytest.param(role, marks=pytest.mark.slow) for role in ROLES]
)
def test_no_role_learns_anything_of_an_unrevealed_verdict(world, role):
    answers, before = everything(world, role)
    _, after = everything(world, role, flipped=True)
    assert [key for key, answer in answers.items() if answer.status >= 500] == []
    if "chair" in role:  # closing a calibration round is its reveal
        closing = "POST", f"/api/v1/surveys/study/calibrations/{world.arguments['calibration_id'][0]}/close/"
        assert before.pop(closing) != after.pop(closing)
    assert where(SECRET, before) == []
    assert (bool(where(TITLE, before)), bool(where(REVEALED, before))) == ROLES[role], where(REVEALED, before)
    assert before.keys() == after.keys()
    changed = {
        key: [line[:300] for line in difflib.unified_diff(before[key].split("\n"), after[key].split("\n"), n=0)][:8]
        for key in before
        if comparable(key[0], before[key]) != comparable(key[0], after[key])
    }
    assert changed == {}
    if role == "chair":
        reached = {answer.route for answer in answers.values() if answer.status not in (404, 405)}
        assert {template for template, _ in routes()} - reached == ONLY_IN_THE_DEMO
        assert [url for _, url in where("Preview, not published", before) if "?job=" in url]
    if role == "site manager":
        assert ("GET", "/site/jobs/") in where("Chair Person", before)  # whose failed job names the paper
        assert where("/password/reset/key/", {key: text for key, text in before.items() if "/site/" in key[1]})
    if role == "arbiter":
        about_the_paper = {key: text for key, text in before.items() if TITLE in text or REVEALED in text}
        assert where("Reviewer A", about_the_paper)
        assert where("The author", about_the_paper) + where("The partner", about_the_paper) == []


@pytest.mark.slow
@pytest.mark.parametrize("role", ["author"])
def test_the_walk_can_see_a_secret(world, role):
    assert where(SECRET, everything(world, role)[1])
