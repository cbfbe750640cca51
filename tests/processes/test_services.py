"""Settings, tried against the libraries that read them and against services on loopback."""

import contextlib
import http.server
import os
import re
import ssl
import subprocess
import sys
import threading

import pytest
import yaml

from surveyapp import environment
from surveyapp.actions import mail
from surveyapp.formats.hotcrp import MAX_ZIP_BYTES
from tests.mail_server import serving_mail
from tests.processes.servers import ROOT, Process, free_port, listening, program


def certificate(folder, name):
    """The paths of a new self-signed certificate for this name, and of its key."""
    paths = folder / "service.pem", folder / "service.key"
    make = [program("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    make += ["-subj", "/CN=made-up", "-addext", f"subjectAltName={name}", "-out", paths[0], "-keyout", paths[1]]
    subprocess.run(make, check=True, capture_output=True)
    return paths


def python_with(instance, code):
    settings = instance.env | {"DJANGO_SETTINGS_MODULE": "surveyapp.settings"}
    return subprocess.run([sys.executable, "-c", code], env=settings, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "system_trusts", "connects"),
    [
        ("IP:127.0.0.1", "", False, False),
        ("IP:127.0.0.1", "", True, True),
        ("DNS:other.example.org", "", True, False),
        ("IP:127.0.0.1", "?ssl_ca_certs={}", False, True),
        ("DNS:other.example.org", "?ssl_ca_certs={}", False, False),
        ("DNS:other.example.org", "?ssl_cert_reqs=none", False, True),
    ],
)
def test_rediss_verifies_the_certificate(new_instance, tmp_path, name, options, system_trusts, connects):
    (pem, key), port = certificate(tmp_path, name), free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", "0", "--tls-port", str(port), "--save", ""]
    command += ["--tls-cert-file", pem, "--tls-key-file", key, "--tls-auth-clients", "no"]
    redis = Process(command, tmp_path / "redis.log", cwd=tmp_path)
    try:
        redis.wait_until(lambda: listening(port), "Redis started")
        trust = {"SSL_CERT_FILE": str(pem)} if system_trusts else {}
        instance = new_instance(CELERY_BROKER_URL=f"rediss://127.0.0.1:{port}/0{options.format(pem)}", **trust)
        code = "from surveyapp.celery import app; app.connection_for_write().ensure_connection(max_retries=0)"
        tried = python_with(instance, code)
    finally:
        redis.stop()
    assert (tried.returncode == 0, "CERTIFICATE_VERIFY_FAILED" in tried.stderr) == (connects, not connects)


@pytest.mark.parametrize("scheme", ["smtps", "smtp+tls", "smtp+ssl"])
def test_mail_to_port_465_begins_with_tls(settings, monkeypatch, tmp_path, scheme):
    """With a free port in place of 465."""
    monkeypatch.setenv("EMAIL_URL", f"{scheme}://127.0.0.1:465")
    for name, value in environment.email().items():
        setattr(settings, name, value)
    pem, key = certificate(tmp_path, "IP:127.0.0.1")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem, key)
    letter = mail.letter("ada@example.org", "Hello", "mail/invitation.txt")
    with serving_mail(settings, tls) as server:
        assert list(mail.send([letter])) == []
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert list(mail.send([letter])) == [letter]
    assert server.recipients == ["ada@example.org"]


def test_smtps_keeps_starttls_on_other_ports(monkeypatch):
    monkeypatch.setenv("EMAIL_URL", "smtps://127.0.0.1:587")
    assert (environment.email()["EMAIL_USE_TLS"], environment.email().get("EMAIL_USE_SSL")) == (True, None)


class StoreWithoutChecksums(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self, status):
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def do_HEAD(self):
        self.answer(404)

    def do_PUT(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.answer(400 if "checksum" in str(self.headers).lower() else 200)


@contextlib.contextmanager
def store_without_checksums():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), StoreWithoutChecksums) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.slow
@pytest.mark.parametrize("chosen", [{}, {"AWS_REQUEST_CHECKSUM_CALCULATION": "when_supported"}])
def test_a_store_that_refuses_checksums_takes_uploads(new_instance, chosen):
    code = "import io; from django.core.files.storage import default_storage as s; s.save('a', io.BytesIO(b'a'))"
    with store_without_checksums() as address:
        instance = new_instance(
            SURVEYAPP_S3_BUCKET="papers",
            SECRET_KEY="made-up-" * 8,
            AWS_ENDPOINT_URL=address,
            AWS_ACCESS_KEY_ID="made-up",
            AWS_SECRET_ACCESS_KEY="made-up",
            AWS_EC2_METADATA_DISABLED="true",
            AWS_CONFIG_FILE=os.devnull,
            AWS_SHARED_CREDENTIALS_FILE=os.devnull,
            no_proxy="127.0.0.1",
            **chosen,
        )
        tried = python_with(instance, code)
    assert (tried.returncode == 0, "(400)" in tried.stderr) == (not chosen, bool(chosen)), tried.stderr


def test_the_manuals_proxy_takes_the_largest_upload():
    gigabytes = re.search(r"client_max_body_size (\d+)g;", (ROOT / "docs/deploying.md").read_text())[1]
    assert int(gigabytes) * 2**30 > MAX_ZIP_BYTES


@pytest.mark.parametrize("service", ["web", "worker"])
def test_compose_overrides_nothing_in_the_env_file_but_the_data_folder(service):
    described = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"][service]
    assert [file["path"] for file in described["env_file"]] == [".env"]
    fixed = {name for name, value in described["environment"].items() if not value.startswith(f"${{{name}:-")}
    assert fixed & set(environment.NAMES) == {"SURVEYAPP_DATA_DIR"}


@pytest.mark.slow
def test_a_worker_knows_its_tasks(new_instance):
    code = "import django; django.setup(); from surveyapp.celery import app; app.loader.import_default_modules()"
    known = python_with(new_instance(), f"{code}; print(*app.tasks)").stdout.split()
    assert {"surveyapp.run_job", "surveyapp.run_routine"} <= set(known)
