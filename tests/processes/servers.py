"""Real processes on loopback, for the fault tests and the benchmark: the product, PostgreSQL and Redis."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode
from uuid import uuid4

import psycopg

from surveyapp import environment
from tests import offline

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 120  # seconds; only a failing test waits this long


class Missing(Exception):
    """A program is not installed."""


def program(name):
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))[-1:])]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    raise Missing(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listening(port):
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


def wait_for(condition, what, pause=0.05):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {PATIENCE} s for {what}"
        time.sleep(pause)
    return value


def clean_environment(**settings):
    """Nothing of the person's own instance or cloud account reaches a test."""
    left_out = (*environment.NAMES, "PYTHONPATH", "DJANGO_", "AWS_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(left_out)}
    return {
        **kept,
        **offline.SERVICES,
        "SURVEYAPP_LOOK_UP": "off",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
        **settings,
    }


class Process:
    """In a group of its own, so that `stop` leaves nothing behind."""

    def __init__(self, command, log, **options):
        self.log_path = log
        with open(log, "w") as out:
            self.popen = subprocess.Popen(command, stdout=out, stderr=out, start_new_session=True, **options)
        self.pid = self.popen.pid

    @property
    def log(self):
        return self.log_path.read_text()

    def wait_until(self, condition, what):
        def ready():
            assert self.popen.poll() is None, f"It ended before {what}:\n{self.log}"
            return condition()

        return wait_for(ready, what)

    def family(self):
        """The ids of the group's live processes."""
        listing = subprocess.check_output(["ps", "-A", "-o", "pid=,pgid=,stat="], text=True)
        rows = (line.split() for line in listing.splitlines())
        return [int(pid) for pid, group, state in rows if int(group) == self.pid and not state.startswith("Z")]

    def end(self, how=signal.SIGKILL):
        """Signals the first process alone, and returns its exit status."""
        self.popen.send_signal(how)
        return self.popen.wait(PATIENCE)

    def stop(self):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self.popen.wait()


class Postgres:
    def __init__(self):
        initdb, self.port = program("initdb"), free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="surveyapp-postgres-"))
        self.options = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "nobody")
            self.options["user"] = "nobody"
        command = [initdb, "data", "-U", "surveyapp", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(command, check=True, capture_output=True, **self.options)
        self.start()

    def start(self):
        command = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.process = Process(command, self.folder / "log", **self.options)
        self.process.wait_until(self._answers, "PostgreSQL started")

    def _answers(self):
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True
        return False

    def crash(self):
        self.process.end(signal.SIGQUIT)  # no checkpoint: the next start recovers from the write-ahead log

    def close(self):
        self.crash()
        shutil.rmtree(self.folder)

    def url(self, name):
        return f"postgres://surveyapp@127.0.0.1:{self.port}/{name}"

    def new_database(self, template="template1"):
        name = f"d{uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)


class Redis:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = Process(command, self.folder / "redis.log", cwd=self.folder)
        self.process.wait_until(lambda: listening(self.port), "Redis started")

    def close(self):
        self.process.stop()


class Instance:
    """One installation of the product: a data folder, its settings, and the processes started with them."""

    def __init__(self, folder, **settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.data, self.processes = folder, folder / "data", []
        self.command = [sys.executable, str(ROOT / "manage.py")]
        self.env = clean_environment(**{"SURVEYAPP_DATA_DIR": str(self.data), "PYTHONPATH": str(ROOT), **settings})

    def attempt(self, *arguments, **options):
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=600, **options
        )

    def run(self, *arguments):
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refusal(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert (done.returncode, done.stdout) == (1, ""), done
        assert "Traceback" not in done.stderr, done.stderr
        return done.stderr

    def call(self, function, module="tests.processes.inside", **arguments):
        """Runs a function on this instance, and returns its result."""
        code = f"import json, {module} as i; print(json.dumps(i.{function}(**{arguments!r})))"
        return json.loads(self.run("shell", "--no-imports", "-c", code))

    def start(self, *arguments):
        """Returns once the command says that it is running."""
        log = self.folder / f"{arguments[0]}-{len(self.processes)}.log"
        process = Process([*self.command, *map(str, arguments)], log, env=self.env, cwd=self.folder)
        self.processes.append(process)
        process.wait_until(lambda: "Ctrl-C" in process.log, f"{arguments[0]} was ready")
        return process

    def serve(self, *arguments, port=None):
        port = port or free_port()
        server = self.start("serve", "--port", port, *arguments)
        server.port = port
        return server

    def sql(self, query):
        url = self.env.get("DATABASE_URL")
        connection = psycopg.connect(url) if url else sqlite3.connect(self.data / "surveyapp.sqlite3", timeout=30)
        with contextlib.closing(connection):
            return connection.execute(query).fetchall()

    def count(self, rows):
        return self.sql(f"SELECT count(*) FROM surveyapp_{rows}")[0][0]

    def finished(self, job_id):
        """Waits for the job, and returns its state, attempts and error."""
        query = f"SELECT state, attempts, error FROM surveyapp_job WHERE id = {job_id} AND finished_at IS NOT NULL"
        return wait_for(lambda: self.sql(query), f"job {job_id}", pause=0.1)[0]

    def assert_sound(self):
        assert self.run("check_integrity") == "The database and the files are sound.\n"

    def close(self):
        for process in self.processes:
            process.stop()


class Visitor:
    """A browser without the browser: cookies, a CSRF token and one connection that is kept open."""

    def __init__(self, port, session=None, connection=None, **headers):
        self.connection = connection or HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        self.cookies = {"csrftoken": "x" * 32, **({"sessionid": session} if session else {})}
        self.headers = headers

    def get(self, path, **headers):
        return self.request("GET", path, None, headers)

    def post(self, path, headers=(), **form):
        headers = {"Content-Type": "application/x-www-form-urlencoded", **dict(headers)}
        return self.request("POST", path, urlencode(form), headers)

    def upload(self, path, name, content):
        head = f'--cut-here\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        body = head.encode() + content + b"\r\n--cut-here--\r\n"
        return self.request("POST", path, body, {"Content-Type": "multipart/form-data; boundary=cut-here"})

    def request(self, method, path, body, headers):
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        headers = {"Cookie": cookies, "X-CSRFToken": self.cookies["csrftoken"], **self.headers, **headers}
        try:
            self.connection.request(method, path, body, headers)
            response = self.connection.getresponse()
            response.body = response.read()
        except BaseException:
            self.connection.close()
            raise
        response.text = response.body.decode(errors="replace")
        self.cookies.update(line.split(";")[0].split("=", 1) for line in response.headers.get_all("Set-Cookie", []))
        return response

    def start_export(self, slug, kind="full"):
        """Returns the job's id."""
        response = self.post(f"/surveys/{slug}/exports/", export=f"{kind} zip")
        assert response.status == 302, response.text
        return int(re.search(r"/exports/(\d+)/", response.headers["Location"])[1])


class Reviewer(Visitor):
    """Saves a new note each time, on each criterion in turn, and remembers what the server acknowledged."""

    def __init__(self, port, survey, seat):
        self.slug, self.criteria, self.review = survey["slug"], survey["criteria"], survey["reviewers"][seat]["review"]
        super().__init__(port, survey["reviewers"][seat]["session"])
        self.saves, self.acknowledged = 0, {}  # criterion -> (version, note)

    def save(self, padding=""):
        criterion = self.criteria[self.saves % len(self.criteria)]
        note = f"heron-{self.review}-{self.saves}{padding}"
        response = self.post(
            f"/surveys/{self.slug}/reviews/{self.review}/verdict/",
            {"Accept": "application/json"},
            criterion=criterion,
            label="underspecified",
            note=note,
            version=self.acknowledged.get(criterion, (0, ""))[0],
            revision=1,
        )
        if response.status == 200:
            self.acknowledged[criterion] = (json.loads(response.body)["version"], note)
            self.saves += 1
        return response

    def lost(self, instance):
        """Acknowledged saves that are not stored. A later version is a save whose answer never arrived."""
        query = f"SELECT criterion_id, version, note FROM surveyapp_verdict WHERE review_id = {self.review}"
        stored = {criterion: (version, note) for criterion, version, note in instance.sql(query)}
        return [
            saved
            for criterion, saved in self.acknowledged.items()
            if stored.get(criterion) != saved and stored.get(criterion, (0, ""))[0] != saved[0] + 1
        ]
