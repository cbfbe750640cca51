"""The ways of running the product that `docs/deploying.md` describes."""

import contextlib
import io
import os
import re
import signal
import socket
import ssl
import stat
import subprocess
import sys
import sysconfig
import venv
from http.client import HTTPSConnection
from pathlib import Path
from zipfile import ZipFile

import boto3
import psycopg
import pytest
import yaml

from tests.cast import PASSWORD
from tests.processes.servers import ROOT, Process, Visitor, free_port, listening, program, wait_for

pytestmark = pytest.mark.slow


def test_the_first_start_prints_a_link_that_makes_the_first_account(new_instance):
    instance = new_instance()
    server = instance.serve()
    link = re.search(rf"http://127.0.0.1:{server.port}(/join/\S+)", server.log)[1]
    person = Visitor(server.port)
    assert "Reviewer 1" not in person.get("/accounts/login/").text
    assert person.post(link, name="Ada", email="ada@example.org", password=PASSWORD).status == 302
    assert person.get("/").status == 200
    assert person.get("/", Host="elsewhere.example.org").status == 400
    assert stat.S_IMODE((instance.data / "secret-key").stat().st_mode) == 0o600
    assert f"http://127.0.0.1:{server.port}/join/" in instance.run("create_survey", "study")
    assert f"Port {server.port} is in use" in new_instance().refusal("serve", "--port", server.port)

    os.killpg(server.pid, signal.SIGINT)  # as Ctrl-C does
    assert server.popen.wait(20) == 0
    wait_for(lambda: not server.family(), "the children to end")
    assert "Traceback" not in server.log
    again = instance.serve(port=server.port)
    assert "/join/" not in again.log
    assert Visitor(server.port, person.cookies["sessionid"]).get("/").status == 200


def test_the_demo_stays_on_loopback_and_apart_from_real_data(new_instance):
    real = {"DATABASE_URL": "wrong", "CELERY_BROKER_URL": "wrong", "EMAIL_URL": "wrong", "SURVEYAPP_S3_BUCKET": "?"}
    instance = new_instance(**real)
    assert "loopback only" in instance.refusal("serve", "--demo", "--host", "0.0.0.0")
    server = instance.serve("--demo")
    assert [path.name for path in instance.data.iterdir()] == ["demo"]
    chair = Visitor(server.port)
    assert chair.post("/accounts/demo/", person="Chair").status == 302

    on_the_same_data = new_instance(SURVEYAPP_DATA_DIR=str(instance.data / "demo"), _SURVEYAPP_DEMO="1")
    on_the_same_data.data = instance.data / "demo"
    assert on_the_same_data.finished(chair.start_export("finished", "anonymized"))[0] == "done"
    assert Visitor(on_the_same_data.serve().port).post("/accounts/demo/", person="Chair").status == 404


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel's command, in an environment outside the checkout that borrows this one's libraries."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    venv.create(folder / "venv", with_pip=True, symlinks=True)
    [wheel], [packages] = folder.glob("*.whl"), folder.glob("venv/lib/*/site-packages")
    install = [folder / "venv/bin/pip", "install", "--quiet", "--no-index", "--no-deps", wheel]
    subprocess.run(install, cwd=folder, env={"PATH": os.environ["PATH"]}, check=True)
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return [str(folder / "venv/bin/surveyapp")]


def test_the_wheel_serves_the_demo_with_styles_and_checklists(new_instance, installed):
    instance = new_instance(PYTHONPATH="")
    instance.command = installed
    where = instance.run("shell", "--no-imports", "-c", "from surveyapp import paths; print(paths.STATIC)")
    assert not Path(where).is_relative_to(ROOT)
    assert "22 criteria" in instance.run("create_survey", "study")
    reviewer = Visitor(instance.serve("--demo").port)
    reviewer.post("/accounts/demo/", person="Reviewer 1")
    page = reviewer.get(reviewer.get("/surveys/practice/next/").headers["Location"])
    assert page.status == 200
    assets = set(re.findall(r'"(/static/[^"]+)"', page.text))
    assert any(asset.endswith("/css/base.css") for asset in assets)
    assert {reviewer.get(asset).status for asset in assets} == {200}
    assert reviewer.get(re.search(r'src="(/surveys/[^"]+/pdf/[^"]+)"', page.text)[1]).body[:4] == b"RIFF"


def test_the_commands_of_the_compose_file(new_instance, installed):
    """With a free loopback port in place of the container's."""
    services, port = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"], free_port()
    assert str(services["web"]["command"]).replace("'", '"') in (ROOT / "Dockerfile").read_text()
    unset = {name: "" for name, value in services["web"]["environment"].items() if value.endswith(":-}")}
    instance = new_instance("postgres", "redis", **unset)
    survey = instance.call("seed")
    instance.command, instance.env["PYTHONPATH"] = installed, ""
    for name in ("web", "worker"):
        command, *arguments = services[name]["command"]
        assert command == "surveyapp"
        instance.start(*({"0.0.0.0": "127.0.0.1", "8000": port}.get(word, word) for word in arguments))
    probe = services["web"]["healthcheck"]["test"][-1].replace("8000", str(port))
    subprocess.run([sys.executable, "-c", probe], env=instance.env, check=True)
    assert instance.finished(Visitor(port, survey["chair"]).start_export("study")) == ("done", 1, "")
    assert [process.end(signal.SIGTERM) for process in instance.processes] == [0, 0]


@pytest.fixture
def s3(tmp_path):
    """Settings for a bucket on a local moto server, and a function that lists the bucket."""
    port = free_port()
    moto = Process([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)], tmp_path / "moto.log")
    try:
        moto.wait_until(lambda: listening(port), "moto started")
        settings = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "AWS_ACCESS_KEY_ID": "made-up",
            "AWS_SECRET_ACCESS_KEY": "made-up",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("AWS_PROFILE", raising=False)
            for name, value in settings.items():
                patch.setenv(name, value)
            bucket = boto3.Session().resource("s3", endpoint_url=settings["AWS_ENDPOINT_URL"]).Bucket("papers")
            bucket.create()
            settings = {**settings, "SECRET_KEY": "made-up-" * 8, "SURVEYAPP_S3_BUCKET": "papers/live"}
            yield settings, lambda: [item.key for item in bucket.objects.all()]
    finally:
        moto.stop()


def test_servers_and_workers_share_nothing_but_postgresql_redis_and_s3(new_instance, s3, tmp_path):
    settings, keys = s3
    first = new_instance("postgres", "redis", SURVEYAPP_WEB_PROCESSES="1", **settings)
    shared = {name: first.env[name] for name in ("DATABASE_URL", "CELERY_BROKER_URL", "SURVEYAPP_WEB_PROCESSES")}
    second, worker = (new_instance(**settings, **shared) for _ in range(2))
    survey = first.call("seed", pdf=True)
    one, other = (Visitor(instance.serve().port, survey["chair"]) for instance in (first, second))
    worker.start("worker")

    assert other.get(f"/surveys/study/papers/{survey['unread']}/pdf/").body.startswith(b"%PDF")
    assert first.finished(first.call("start_import", papers=5)) == ("done", 1, "")
    job = one.start_export("study")
    assert first.finished(job) == ("done", 1, "")
    export = ZipFile(io.BytesIO(other.get(f"/surveys/study/exports/{job}/download/?confirm=1").body))
    assert b"Imported paper 4" in export.read("papers.csv")
    assert sorted(key.rsplit("/", 1)[0] for key in keys()) == ["live/documents", "live/jobs", "live/jobs"]
    assert not any((instance.data / "files").exists() for instance in (first, second, worker))
    first.assert_sound()

    first.run("backup", tmp_path / "out.zip")
    for target in (new_instance(), new_instance(**{**settings, "SURVEYAPP_S3_BUCKET": "papers/copy"})):
        target.run("restore", tmp_path / "out.zip")
        assert target.call("contents") == first.call("contents")

    first.call("expire_jobs")
    assert [key.rsplit("/", 1)[0] for key in keys() if key.startswith("live/")] == ["live/documents"]
    no_bucket = new_instance(**{**settings, "SURVEYAPP_S3_BUCKET": "absent"})
    assert "SURVEYAPP_S3_BUCKET cannot be written to" in no_bucket.refusal("serve", "--port", 0)
    with socket.socket() as ours:  # bound and not listening, so a connection is refused
        ours.bind(("127.0.0.1", 0))
        first.env.update(AWS_ENDPOINT_URL=f"http://127.0.0.1:{ours.getsockname()[1]}", AWS_MAX_ATTEMPTS="1")
        assert "file storage is not answering" in first.refusal("backup", tmp_path / "out.zip")


@contextlib.contextmanager
def nginx(folder, port, upstream):
    """Runs the block of `docs/deploying.md`, with a certificate made here."""
    make = [program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=surveys.example.org"]
    subprocess.run(
        [*make, "-out", "surveys.pem", "-keyout", "surveys.key"], cwd=folder, check=True, capture_output=True
    )
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deploying.md").read_text(), re.DOTALL)[1]
    block = block.replace("443", f"127.0.0.1:{port}").replace(":8000", f":{upstream}").replace("/etc/ssl", str(folder))
    scratch = "".join(f"{use}_temp_path {folder};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    preamble = f"daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}"
    (folder / "nginx.conf").write_text(f"{preamble} http {{ access_log off; {scratch} {block} }}")
    proxy = Process([program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"], folder / "nginx.log")
    try:
        proxy.wait_until(lambda: listening(port), "nginx started")
        yield
    finally:
        proxy.stop()


def test_behind_a_tls_proxy(new_instance, tmp_path):
    site, port = "https://surveys.example.org", free_port()
    instance = new_instance(SURVEYAPP_URL=site)
    survey = instance.call("seed", password=PASSWORD)
    assert "no issues" in instance.run("check", "--deploy", "--fail-level", "WARNING")
    server = instance.serve()
    assert f"It listens on 127.0.0.1, port {server.port}" in server.log
    assert Visitor(server.port).get("/healthz", Host="10.0.0.7").status == 200
    assert Visitor(server.port).get("/accounts/login/").headers["Location"] == f"{site}/accounts/login/"

    def visitor_at(address):
        trust = ssl.create_default_context(cafile=tmp_path / "surveys.pem")
        trust.check_hostname = False
        connection = HTTPSConnection("127.0.0.1", port, source_address=(address, 0), context=trust)
        return Visitor(port, connection=connection, Host="surveys.example.org", Origin=site)

    with nginx(tmp_path, port, server.port):
        # One client meets the limit on asking for resets, whatever address it claims to have.
        eager = visitor_at("127.0.0.2")
        statuses = [
            eager.post(
                "/accounts/password/reset/", {"X-Forwarded-For": f"192.0.2.{n}"}, email=f"{n}@example.org"
            ).status
            for n in range(22)
        ]
        assert (statuses[0], statuses[-1]) == (302, 429)
        chair = visitor_at("127.0.0.3")
        assert chair.post("/accounts/password/reset/", email="other@example.org").status == 302

        signed_in = chair.post("/accounts/login/", login="chair@study.example.org", password=PASSWORD)
        assert signed_in.status == 302
        assert all("Secure" in cookie for cookie in signed_in.headers.get_all("Set-Cookie"))
        assert "max-age=31536000" in signed_in.headers["Strict-Transport-Security"]
        assert "default-src 'self'" in signed_in.headers["Content-Security-Policy"]
        assert instance.finished(chair.start_export(survey["slug"]))[0] == "done"
        assert chair.post("/join/heron-41/", {"Origin": "https://elsewhere.example.org"}).status == 403
    assert "/join/<slug:token>/" in server.log
    assert "heron-41" not in server.log


def test_wrong_settings_stop_the_start_without_a_traceback(new_instance):
    assert new_instance(DATABASE_URL="mysql://a:heron@b/c").refusal("serve").startswith("DATABASE_URL must look like")
    with socket.socket() as ours:  # bound and not listening, so a connection is refused
        ours.bind(("127.0.0.1", 0))
        refusal = new_instance(DATABASE_URL=f"postgres://a:heron@127.0.0.1:{ours.getsockname()[1]}/c").refusal("serve")
    assert "DATABASE_URL leads to no database" in refusal
    assert "heron" not in refusal
    assert "CELERY_BROKER_URL is not set" in new_instance().refusal("worker")


@pytest.mark.parametrize(
    ("user", "options", "words"),
    [("ada", "OWNER ada ENCODING 'SQL_ASCII'", "must be in UTF8"), ("bo", "", "may not create tables")],
)
def test_a_database_that_will_not_do_is_refused_with_the_fix(new_instance, postgres, user, options, words):
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
        connection.execute(f"CREATE ROLE {user} LOGIN")
        connection.execute(f"CREATE DATABASE {user} TEMPLATE template0 {options}")
    with psycopg.connect(postgres.url(user)) as connection:  # the default since PostgreSQL 15
        connection.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    instance = new_instance(DATABASE_URL=postgres.url(user).replace("surveyapp@", f"{user}@"))
    refusal = instance.refusal("create_survey", "study")
    assert (words in refusal, "createdb --owner" in refusal) == (True, True)


def test_commands_that_start_together_set_up_one_instance(new_instance):
    for instance in (new_instance(), new_instance("postgres")):
        started = [subprocess.Popen([*instance.command, "create_survey", f"s{n}"], env=instance.env) for n in range(3)]
        assert [process.wait() for process in started] == [0, 0, 0]
        assert instance.count("survey") == 3
