import json
import re
from pathlib import Path

import pytest

from surveyapp.actions.accounts import tokens
from tests.cast import add_user, run_jobs

MANUAL = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")


def block(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


@pytest.mark.slow
def test_the_worked_example_prints_what_the_manual_says(live_server, monkeypatch, capsys):
    monkeypatch.setenv("URL", live_server.url)
    monkeypatch.setenv("NO_PROXY", "localhost")
    for name in ("Chair", "Ann", "Ben"):
        monkeypatch.setenv(f"{name.upper()}_TOKEN", tokens.create(add_user(name), "Example"))
    monkeypatch.setattr("time.sleep", lambda seconds: run_jobs())  # the worker runs while the script waits
    exec(block("python"), {})
    assert capsys.readouterr().out.split() == block("text").split()


def test_the_error_in_the_manual_is_a_real_one(api, chair):
    assert api(chair).post("papers/", 400, title="A paper", year="soon") == json.loads(block("json"))
