import os

import pytest

from surveyapp.management import priority


@pytest.fixture
def asked(monkeypatch):
    niceness = []
    monkeypatch.setattr(os, "nice", niceness.append)
    return niceness


@pytest.mark.parametrize(("leader", "after"), [(os.getpid(), "10"), (os.getppid(), "0")], ids=["own", "shell"])
def test_a_worker_lowers_only_a_session_of_its_own(monkeypatch, tmp_path, asked, leader, after):
    session = tmp_path / "autogroup"
    session.write_text("0")
    monkeypatch.setattr(priority, "SESSION_PRIORITY", session)
    monkeypatch.setattr(os, "getsid", lambda _: leader)
    priority.lower()
    assert (asked, session.read_text()) == ([10], after)


def test_a_system_without_that_setting_still_starts(monkeypatch, tmp_path, asked):
    monkeypatch.setattr(priority, "SESSION_PRIORITY", tmp_path / "no-proc" / "autogroup")
    monkeypatch.setattr(os, "getsid", lambda _: os.getpid())
    priority.lower()
    assert asked == [10]
