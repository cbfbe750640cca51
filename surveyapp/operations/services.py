"""Trying, at the start, the settings that only another server can judge."""

from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, storages

from surveyapp.errors import Refused
from surveyapp.jobs.routines import JOB_FOLDER


def require_storage() -> None:
    storage = storages["default"]
    if isinstance(storage, FileSystemStorage):
        return
    try:
        storage.delete(storage.save(f"{JOB_FOLDER}/probe-{uuid4().hex}", ContentFile(b"probe")))
    except Exception as error:
        raise Refused(
            f"SURVEYAPP_S3_BUCKET cannot be written to: {error}\n"
            "Create the bucket, and check AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        ) from None
