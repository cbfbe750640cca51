import re
from contextlib import suppress

import pytest
from django.core.management import get_commands

from surveyapp import __version__, cli


@pytest.mark.parametrize("arguments", [[], ["help"], ["--help"]])
def test_help_lists_every_command_that_people_need(monkeypatch, capsys, arguments):
    monkeypatch.setattr("sys.argv", ["surveyapp", *arguments])
    cli.main()
    ours = {name for name, app in get_commands().items() if app == "surveyapp"}
    assert set(re.findall(r"^  (\w+)", capsys.readouterr().out, re.M)) == ours - {"createsuperuser", "prepare"}


@pytest.mark.parametrize("arguments", [["--version"], ["version"], ["serve", "--version"]])
def test_the_version_is_ours_and_not_djangos(monkeypatch, capsys, arguments):
    monkeypatch.setattr("sys.argv", ["surveyapp", *arguments])
    with suppress(SystemExit):
        cli.main()
    assert capsys.readouterr().out == f"{__version__}\n"
