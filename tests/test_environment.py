import os
import re
import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from surveyapp import environment
from tests.processes.servers import ROOT


@pytest.fixture
def settings_with(monkeypatch, tmp_path):
    def load(**values):
        monkeypatch.setattr(os, "environ", {"SURVEYAPP_DATA_DIR": str(tmp_path), **values})
        return runpy.run_module("surveyapp.settings")

    return load


pytestmark = pytest.mark.filterwarnings("ignore:'surveyapp.settings' found in sys.modules")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SURVEYAPP_DATA_DIR", __file__),
        ("SURVEYAPP_DATADIR", "/data"),
        ("SURVEYAPP_URL", "surveys.example.org"),
        ("SURVEYAPP_URL", "https://example.org/surveys"),
        ("SURVEYAPP_URL", "https://[example"),
        ("SURVEYAPP_PROXIES", "yes"),
        ("SURVEYAPP_WEB_PROCESSES", "0"),
        ("SURVEYAPP_LOOK_UP", "never"),
        ("SURVEYAPP_CROSSREF_URL", "api.crossref.org"),
        ("SURVEYAPP_OPENALEX_URL", "https://api.openalex.org?api_key=heron"),
        ("SURVEYAPP_FETCH_ALLOW", "https://hotcrp.example.org"),
        ("SURVEYAPP_FETCH_ALLOW", "hotcrp.example.org:8080"),
        ("SECRET_KEY", "heron"),
        ("DATABASE_URL", "mysql://user:heron@host/name"),
        ("DATABASE_URL", "postgres://user:heron@host"),
        ("DATABASE_URL", "postgres://user:heron#1@host/name"),
        ("CELERY_BROKER_URL", "amqp://user:heron@host"),
        ("CELERY_BROKER_URL", "redis://:heron@host:port"),
        ("CELERY_BROKER_URL", "rediss://:heron@host?ssl_cert_reqs=yes"),
        ("EMAIL_URL", "user:heron@host"),
        ("EMAIL_FROM", "Surveys"),
    ],
)
def test_a_wrong_setting_is_named_and_its_password_is_not(settings_with, name, value):
    with pytest.raises(ImproperlyConfigured, match=f"^{name} ") as error:
        settings_with(**{name: value})
    assert "heron" not in str(error.value)


def test_a_bucket_needs_a_shared_key_and_a_plain_name(settings_with):
    with pytest.raises(ImproperlyConfigured, match=r"^SECRET_KEY must be set"):
        settings_with(SURVEYAPP_S3_BUCKET="papers")
    with pytest.raises(ImproperlyConfigured, match=r"^SURVEYAPP_S3_BUCKET must be NAME"):
        settings_with(SURVEYAPP_S3_BUCKET="s3://papers", SECRET_KEY="made-up-" * 8)


def test_defaults_are_those_of_a_real_instance_on_one_machine(settings_with):
    first, second = settings_with(), settings_with(SURVEYAPP_PORT="set by Kubernetes")
    assert (first["DEBUG"], first["DEMO"], first["MAIL_IS_SET_UP"], first["BROKER_URL"]) == (False, False, False, "")
    assert first["SECRET_KEY"] == second["SECRET_KEY"]
    assert set(first["ALLOWED_HOSTS"]) == {"127.0.0.1", "localhost", "[::1]"}


def test_urls_are_read_with_their_escapes(settings_with):
    read = settings_with(
        SURVEYAPP_URL="https://Surveys.example.org:8443/",
        DATABASE_URL="postgresql://ada:a%23b@db:5433/surveys?sslmode=require",
        EMAIL_URL="smtp+tls://ada%40example.org:a%23b@mail:587",
    )
    database = read["DATABASES"]["default"]
    assert read["BASE_URL"] == "https://surveys.example.org:8443"
    assert (database["PASSWORD"], database["PORT"], database["OPTIONS"]["sslmode"]) == ("a#b", 5433, "require")
    assert (read["EMAIL_HOST_USER"], read["EMAIL_HOST_PASSWORD"], read["EMAIL_USE_TLS"]) == (
        "ada@example.org",
        "a#b",
        True,
    )


def test_the_manual_lists_every_setting():
    listed = re.findall(r"^\| `([A-Z_0-9]+)` \|", (ROOT / "docs/deploying.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(environment.NAMES)


OIDC = {"SURVEYAPP_OIDC_CLIENT_ID": "reader", "SURVEYAPP_OIDC_CLIENT_SECRET": "heron"}


@pytest.mark.parametrize("ending", ["", "/", "/.well-known/openid-configuration"])
def test_a_provider_is_set_by_three_variables(settings_with, ending):
    provider = settings_with(**OIDC, SURVEYAPP_OIDC_ISSUER=f"https://login.example.org/staff{ending}")["OIDC"]
    assert provider == environment.OpenIdProvider(
        "https://login.example.org/staff", "reader", "heron", "login.example.org"
    )
    assert "heron" not in repr(provider)


@pytest.mark.parametrize(("issuer", "cause"), [("", "must be set"), ("http://login.example.org", "must begin")])
def test_a_provider_needs_an_issuer_with_tls(settings_with, issuer, cause):
    with pytest.raises(ImproperlyConfigured, match=f"SURVEYAPP_OIDC_ISSUER {cause}"):
        settings_with(**OIDC, SURVEYAPP_OIDC_ISSUER=issuer)
