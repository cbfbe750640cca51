"""How a job reaches an outside service."""

from django.conf import settings
from django.utils.module_loading import import_string

from surveyapp.services.client import Client


def client() -> Client:
    return Client(allowed_hosts=settings.FETCH_ALLOW, resolve=import_string(settings.RESOLVER))
