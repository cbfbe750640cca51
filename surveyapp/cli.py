"""The `surveyapp` command, which is also `manage.py`."""

import io
import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from surveyapp import __version__, environment

# Django's own commands that read the database, and so need it set up as ours do.
NEED_DATABASE = {"changepassword", "clearsessions", "dbshell", "dumpdata", "loaddata", "runserver", "shell"}

# Django's own list would bury these among fifty that are for developers.
HELP = """\
usage: surveyapp COMMAND [OPTIONS]

  serve            Serve Second Reader; with --demo, on made-up data
  create_survey    Create a survey from a checklist
  import_papers    Add papers from a reference file, a spreadsheet or HotCRP
  sync_hotcrp      Sync an edition with its HotCRP site, and send tags and feedback
  look_up          Fill in papers' details and PDFs from Crossref, OpenAlex and arXiv
  import_ratings   Import verdicts and final labels from a spreadsheet
  report           Print a survey's results
  export           Write the counts, a deposit, an anonymized or a full export
  find_evidence    Show the passages of a PDF that bear on each criterion

  backup           Copy the whole instance into one archive
  restore          Bring a backup into an empty instance
  check_integrity  Check the database and the stored files
  add_chair        Give a survey a chair, or its chair a new invitation link
  site_manager     Name somebody who manages the site from its pages
  reset_link       Print a link with which somebody chooses a new password
  remove_second_factor
                   Let somebody who has lost their phone and recovery codes sign in
  sendtestemail    Try the mail settings
  migrate          Upgrade the database
  worker           Run jobs from Redis
  --version        Print the release

`surveyapp help COMMAND` gives a command's options. `surveyapp help --commands` lists Django's too."""


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "surveyapp.settings")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and NumPy's idle threads spin
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")  # for children on Linux, where each thread would keep its own heap
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, `report > file` would otherwise fail at the first α
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    command, *arguments = sys.argv[1:] or ["help"]
    if command in ("help", "--help", "-h") and not arguments:
        print(HELP)
        return
    if command in ("version", "--version"):
        print(__version__)
        return
    _choose_instance(demo=command == "serve" and "--demo" in arguments)
    try:
        settings.DEBUG  # noqa: B018 - loads the settings here, where a wrong one can be told without a traceback
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    try:
        if command in NEED_DATABASE:
            execute_from_command_line([sys.argv[0], "prepare"])
        execute_from_command_line(sys.argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as in `surveyapp report … | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


def _choose_instance(demo: bool) -> None:
    """The demo signs anybody in, so it must not reach a real database, broker, mail server or bucket."""
    os.environ.pop(environment.DEMO_MARK, None)
    if demo:
        os.environ[environment.DEMO_MARK] = "1"
        for name in set(environment.NAMES) - {"SURVEYAPP_DATA_DIR"}:
            os.environ.pop(name, None)
