"""Settings come from the environment; `docs/deploying.md` lists them."""

import os
from urllib.parse import urlsplit

from surveyapp import environment, paths

environment.refuse_misspellings()

DEBUG = False
DEMO = environment.DEMO_MARK in os.environ
DATA_DIR = environment.data_dir(DEMO)
SECRET_KEY = environment.secret_key(DATA_DIR)

BASE_URL = environment.base_url(DATA_DIR)
_host = urlsplit(BASE_URL).hostname or ""
_host = f"[{_host}]" if ":" in _host else _host
ALLOWED_HOSTS = [_host, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [BASE_URL]
CSRF_FAILURE_VIEW = "surveyapp.web.middleware.csrf_failure"
if DEMO:  # cookies ignore ports, and the demo must not sign anybody out of a real instance on the same machine
    SESSION_COOKIE_NAME = "demo-sessionid"

_tls = BASE_URL.startswith("https:")
ALLAUTH_TRUSTED_PROXY_COUNT = environment.number("SURVEYAPP_PROXIES", int(_tls), int(_tls), 10)
if _tls:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(BASE_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains and preloading bind hosts that are not ours: they are the domain owner's choice.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

DATABASES = {"default": environment.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
BROKER_URL = environment.broker_url()
WEB_PROCESSES = environment.number(
    "SURVEYAPP_WEB_PROCESSES", min(os.cpu_count() or 1, 4) if environment.text("DATABASE_URL") else 1, 1, 64
)

# The default is shared by all processes, as rate limits must be.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "surveyapp_cache",
        "OPTIONS": {"MAX_ENTRIES": 5_000},
    },
    # For `{% cache %}`. Each process has its own, so a fragment's key must hold all that the fragment shows.
    "template_fragments": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 5_000},
    },
}

STORAGES = {
    "default": environment.file_storage(),
    "staticfiles": {"BACKEND": "surveyapp.web.static_files.FingerprintedStorage"},
}
MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20  # the longest note and evidence, where a character takes 16 bytes to send
DATA_UPLOAD_MAX_NUMBER_FILES = 200  # each is an open file while it arrives; more PDFs come as a ZIP file
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # a box for each paper of a large survey
STATIC_URL = "/static/"
STATICFILES_DIRS = [paths.STATIC]
WHITENOISE_USE_FINDERS = True

MAIL_IS_SET_UP = bool(environment.text("EMAIL_URL"))
vars().update(environment.email())
DEFAULT_FROM_EMAIL = environment.sender(_host)
EMAIL_TIMEOUT = 20

LOOK_UP = environment.switch("SURVEYAPP_LOOK_UP") and not DEMO  # the demo signs anybody in
CROSSREF_URL = environment.service_url("SURVEYAPP_CROSSREF_URL", "https://api.crossref.org")
OPENALEX_URL = environment.service_url("SURVEYAPP_OPENALEX_URL", "https://api.openalex.org")
ARXIV_URL = environment.service_url("SURVEYAPP_ARXIV_URL", "https://export.arxiv.org")
CROSSREF_MAILTO = environment.text("SURVEYAPP_CROSSREF_MAILTO")
OPENALEX_KEY = environment.text("SURVEYAPP_OPENALEX_KEY")
FETCH_ALLOW = environment.hosts("SURVEYAPP_FETCH_ALLOW")
RESOLVER = "surveyapp.services.addresses.system_resolver"

INSTALLED_APPS = [
    "surveyapp",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "template_partials",
]
MIDDLEWARE = [
    "surveyapp.web.health.HealthMiddleware",
    "surveyapp.web.oversized.unread_body_middleware",
    "django.middleware.security.SecurityMiddleware",
    "surveyapp.web.static_files.StaticMiddleware",
    "surveyapp.web.middleware.HeadersMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "surveyapp.web.held_up.HeldUpMiddleware",
    "surveyapp.web.repeats.RepeatMiddleware",
    "surveyapp.web.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "surveyapp.web.middleware.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "surveyapp.web.middleware.conflicts_middleware",
    "surveyapp.web.middleware.RefusalMiddleware",
]
ROOT_URLCONF = "surveyapp.urls"
WSGI_APPLICATION = "surveyapp.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [paths.TEMPLATES],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "surveyapp.web.tags",
                "template_partials.templatetags.partials",
            ],
        },
    }
]
FORM_RENDERER = "surveyapp.web.forms.Renderer"
USE_I18N = False
TIME_ZONE = "UTC"
DATE_FORMAT, DATETIME_FORMAT = "j M Y", "j M Y, H:i"
FORMAT_MODULE_PATH = "surveyapp.web.locale"

AUTH_USER_MODEL = "surveyapp.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "surveyapp.web.accounts.adapter.Adapter"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_FORMS = {
    "login": "surveyapp.web.accounts.forms.SignIn",
    "change_password": "surveyapp.web.accounts.forms.ChangePassword",
    "reauthenticate": "surveyapp.web.accounts.forms.Confirm",
    "set_password": "surveyapp.web.accounts.forms.SetPassword",
    "reset_password": "surveyapp.web.accounts.forms.AskForReset",
    "reset_password_from_key": "surveyapp.web.accounts.forms.ChoosePassword",
}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_RATE_LIMITS = {"change_address": "5/d/user"}
ACCOUNT_REAUTHENTICATION_TIMEOUT = 10 * 60
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
MFA_ADAPTER = "surveyapp.web.accounts.second_factor.Adapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True  # a site without mail has no other kind
MFA_FORMS = {
    "activate_totp": "surveyapp.web.accounts.forms.FirstCode",
    "authenticate": "surveyapp.web.accounts.forms.Code",
    "reauthenticate": "surveyapp.web.accounts.forms.ConfirmByCode",
}
MFA_TOTP_ISSUER = "Second Reader"
MFA_TOTP_TOLERANCE = 1  # the code before and the code after, for slow hands and clocks
OIDC = environment.openid_provider()
SOCIALACCOUNT_ADAPTER = "surveyapp.web.accounts.openid.Adapter"
SOCIALACCOUNT_AUTO_SIGNUP = False
SOCIALACCOUNT_REQUESTS_TIMEOUT = 10

API_RATE = environment.number("SURVEYAPP_API_RATE", 1_200, 1, 999_999)  # requests a minute, for each person
REST_FRAMEWORK = {"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema"}
SPECTACULAR_SETTINGS = {
    "TITLE": "Second Reader API",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "DESCRIPTION": "Send a personal token as `Authorization: Bearer TOKEN`. What you may not see answers 404.",
    "COMPONENT_SPLIT_PATCH": False,  # a PATCH needs its `version`
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": [],  # choices stay beside their field
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"discreet": {"()": "surveyapp.logs.Discreet", "whole_errors": DEMO}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},  # the warnings of libraries may quote what they were reading
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.security": {"level": "WARNING"},
        "surveyapp": {"level": "WARNING"},
    },
}
