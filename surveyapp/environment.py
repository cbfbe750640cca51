"""Reading settings from the environment. A wrong one stops the start, with its name and the fix.

Messages never repeat a value that may hold a password.
"""

import difflib
import importlib.util
import os
import re
import secrets
from dataclasses import dataclass, field
from email.utils import parseaddr
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import SplitResult, parse_qs, urlsplit

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured
from django.core.files import locks

NAMES = (
    "SURVEYAPP_DATA_DIR",
    "SURVEYAPP_URL",
    "SURVEYAPP_PROXIES",
    "SURVEYAPP_WEB_PROCESSES",
    "SURVEYAPP_API_RATE",
    "SURVEYAPP_S3_BUCKET",
    "SURVEYAPP_LOOK_UP",
    "SURVEYAPP_CROSSREF_URL",
    "SURVEYAPP_OPENALEX_URL",
    "SURVEYAPP_ARXIV_URL",
    "SURVEYAPP_CROSSREF_MAILTO",
    "SURVEYAPP_OPENALEX_KEY",
    "SURVEYAPP_FETCH_ALLOW",
    "SURVEYAPP_OIDC_ISSUER",
    "SURVEYAPP_OIDC_CLIENT_ID",
    "SURVEYAPP_OIDC_CLIENT_SECRET",
    "SURVEYAPP_OIDC_NAME",
    "SECRET_KEY",
    "DATABASE_URL",
    "CELERY_BROKER_URL",
    "EMAIL_URL",
    "EMAIL_FROM",
)
# `serve --demo` sets this for itself and its children; every other command clears it.
DEMO_MARK = "_SURVEYAPP_DEMO"
# The file in the data folder where `serve` notes its address, for the links that commands print.
LAST_URL = "last-url"
IMPLICIT_TLS_PORT = 465  # a mail server there says nothing until TLS has begun (RFC 8314)
# Readers never wait; a large import leaves no large log behind; what is purged cannot be read from free pages.
_PRAGMAS = "PRAGMA journal_mode=WAL;PRAGMA journal_size_limit=67108864;PRAGMA secure_delete=ON"


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def wrong(name: str, fix: str) -> NoReturn:
    raise ImproperlyConfigured(f"{name} {fix}")


def refuse_misspellings() -> None:
    for name in os.environ:
        if name.startswith("SURVEYAPP_") and name not in NAMES:
            for meant in difflib.get_close_matches(name, NAMES, n=1, cutoff=0.9):
                wrong(name, f"is not a setting. Did you mean {meant}?")


def number(name: str, default: int, least: int, most: int) -> int:
    value = text(name) or str(default)
    if not (re.fullmatch(r"[0-9]{1,6}", value) and least <= int(value) <= most):
        wrong(name, f"must be a whole number from {least} to {most}, not “{value}”.")
    return int(value)


def switch(name: str) -> bool:
    """On unless it is turned off."""
    if (value := text(name).lower() or "on") not in ("on", "off"):
        wrong(name, f"must be on or off, not “{text(name)}”.")
    return value == "on"


def data_dir(demo: bool) -> Path:
    folder = Path(text("SURVEYAPP_DATA_DIR") or platformdirs.user_data_dir("surveyapp")).expanduser().resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        if demo:
            folder /= "demo"
            folder.mkdir(exist_ok=True, mode=0o700)
    except OSError as error:
        wrong("SURVEYAPP_DATA_DIR", f"must be a folder that you can write to. {folder}: {error.strerror}.")
    if not os.access(folder, os.W_OK):
        wrong("SURVEYAPP_DATA_DIR", f"must be a folder that you can write to. {folder} is read-only for you.")
    return folder


def secret_key(folder: Path) -> str:
    make = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe(50))"'
    if key := text("SECRET_KEY"):
        if len(key) < 50 or len(set(key)) < 5:
            wrong("SECRET_KEY", f"must have at least 50 random characters. {make}")
        return key
    if text("SURVEYAPP_S3_BUCKET"):
        wrong("SECRET_KEY", f"must be set with SURVEYAPP_S3_BUCKET, and be the same for every process. {make}")
    try:
        with open(os.open(folder / "secret-key", os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
            locks.lock(file, locks.LOCK_EX)  # processes that start together must agree on one key
            if not (key := file.read().strip()):
                file.write(key := secrets.token_urlsafe(50))
    except OSError as error:
        wrong("SURVEYAPP_DATA_DIR", f"must be a folder that you can write to. {folder}/secret-key: {error.strerror}.")
    return key


def _url(name: str, schemes: tuple[str, ...], example: str, *, needs_host: bool = True) -> SplitResult | None:
    if not text(name):
        return None
    try:
        url = urlsplit(text(name))
        if url.scheme in schemes and url.port != 0 and (url.hostname or not needs_host):
            return url
    except ValueError:
        pass
    escape = " Percent-encode special characters in the password." if "@" in example else ""
    wrong(name, f"must look like {example}.{escape}")


def base_url(folder: Path) -> str:
    url = _url("SURVEYAPP_URL", ("http", "https"), "https://surveys.example.org")
    if url is None:
        last = folder / LAST_URL
        return (last.read_text() if last.exists() else "") or "http://127.0.0.1:8000"
    if url.path.strip("/") or url.query or url.fragment or url.username:
        wrong("SURVEYAPP_URL", "must be a scheme and a host with no path, such as https://surveys.example.org.")
    return f"{url.scheme}://{url.netloc.lower()}"


def service_url(name: str, default: str) -> str:
    url = _url(name, ("http", "https"), default)
    if url and (url.query or url.fragment or url.username):
        wrong(name, f"must have no query and no user name, as in {default}.")
    return (text(name) or default).rstrip("/")


def hosts(name: str) -> frozenset[str]:
    listed = frozenset(filter(None, (host.strip().strip("[]").lower() for host in text(name).split(","))))
    if not all(re.fullmatch(r"[a-z0-9._-]+|[0-9a-f.]*(:[0-9a-f.]*){2,}", host) for host in listed):
        wrong(name, "must be hosts without a scheme or a port, such as hotcrp.example.org,10.0.0.5.")
    return listed


@dataclass(frozen=True)
class OpenIdProvider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str


def openid_provider() -> OpenIdProvider | None:
    issuer, client_id, secret, name = (
        f"SURVEYAPP_OIDC_{part}" for part in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET", "NAME")
    )
    if not (given := next(filter(text, (issuer, client_id, secret, name)), None)):
        return None
    for needed in (issuer, client_id, secret):
        if not text(needed):
            wrong(needed, f"must be set with {given}.")
    address = service_url(issuer, "https://login.example.org").removesuffix("/.well-known/openid-configuration")
    url = urlsplit(address)
    if url.scheme != "https" and url.hostname not in ("localhost", "127.0.0.1", "::1"):
        wrong(issuer, "must begin with https://, since TLS is what proves who signs in.")
    if len(address) > 200:
        wrong(issuer, "can have at most 200 characters.")
    return OpenIdProvider(address, text(client_id), text(secret), text(name) or url.hostname or "")


def database(folder: Path) -> dict[str, Any]:
    example = "postgres://user:password@host:5432/name"
    url = _url("DATABASE_URL", ("postgres", "postgresql"), example, needs_host=False)
    if url is None:
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": folder / "surveyapp.sqlite3",
            "CONN_MAX_AGE": 60,  # a connection reads the planner's statistics only when it opens
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": _PRAGMAS},
        }
    config = environ.Env.db_url_config(text("DATABASE_URL"))
    if not config["NAME"]:
        wrong("DATABASE_URL", f"must end in the name of a database, as in {example}.")
    options = {"connect_timeout": 10, **config.get("OPTIONS", {})}
    return {**config, "OPTIONS": options, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


def broker_url() -> str:
    url = _url("CELERY_BROKER_URL", ("redis", "rediss"), "redis://:password@host:6379/0")
    for value in parse_qs(url.query if url else "").get("ssl_cert_reqs", []):
        if not re.fullmatch("required|optional|none|CERT_(REQUIRED|OPTIONAL|NONE)", value):
            wrong("CELERY_BROKER_URL", "takes ssl_cert_reqs=required, which is the default, or ssl_cert_reqs=none.")
    return text("CELERY_BROKER_URL")


def email() -> dict[str, Any]:
    example = "smtp+tls://user:password@host:587 (or smtp+ssl://, or smtp://)"
    if not text("EMAIL_URL").startswith(("consolemail://", "filemail://")):
        _url("EMAIL_URL", ("smtp", "smtps", "smtp+tls", "smtp+ssl"), example)
    config = dict(environ.Env.email_url_config(text("EMAIL_URL") or "dummymail://"))
    if config["EMAIL_PORT"] == IMPLICIT_TLS_PORT:  # django-environ takes smtps:// for STARTTLS, which would hang here
        config |= {"EMAIL_USE_SSL": True, "EMAIL_USE_TLS": False}
    return config


def sender(host: str) -> str:
    value = text("EMAIL_FROM") or f"Second Reader <no-reply@{host}>"
    if text("EMAIL_FROM") and ("@" not in parseaddr(value)[1] or "\n" in value):
        wrong("EMAIL_FROM", f"must be an address, such as “Surveys <surveys@example.org>”, not “{value}”.")
    return value


def file_storage() -> dict[str, Any]:
    if not (bucket := text("SURVEYAPP_S3_BUCKET")):
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    if not importlib.util.find_spec("storages"):
        wrong("SURVEYAPP_S3_BUCKET", 'needs the extra “s3”. In the checkout, run: pip install ".[s3]"')
    if not re.fullmatch(r"[\w.-]+(/[\w./-]*)?", bucket):
        wrong("SURVEYAPP_S3_BUCKET", "must be NAME or NAME/PREFIX. The server’s address goes in AWS_ENDPOINT_URL.")
    if text("AWS_ENDPOINT_URL") or text("AWS_ENDPOINT_URL_S3"):
        # boto3 adds checksums to uploads that some stores other than Amazon's refuse.
        os.environ.setdefault("AWS_REQUEST_CHECKSUM_CALCULATION", "when_required")
    name, _, prefix = bucket.partition("/")
    options = {"bucket_name": name, "location": prefix.strip("/"), "file_overwrite": False, "max_memory_size": 2**23}
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
