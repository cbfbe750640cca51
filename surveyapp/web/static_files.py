"""Styles and scripts, straight from the package or the checkout, with no step that collects them.

Pages ask for them under a fingerprint of all of them, which a script's relative imports inherit. So a browser keeps
them until an upgrade, and never mixes the scripts of two releases.
"""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from whitenoise.middleware import WhiteNoiseMiddleware

_FINGERPRINT = re.compile(r"(?<=^/static/)[0-9a-f]{12}/")


@cache
def current_folder() -> str:
    digest = hashlib.sha256()
    paths = {name: storage.path(name) for finder in finders.get_finders() for name, storage in finder.list(None)}
    for name, path in sorted(paths.items()):
        digest.update(name.encode() + Path(path).read_bytes())
    return f"{settings.STATIC_URL}{digest.hexdigest()[:12]}/"


class FingerprintedStorage(StaticFilesStorage):
    def __init__(self) -> None:
        super().__init__(base_url=current_folder())


class StaticMiddleware(WhiteNoiseMiddleware):  # type: ignore[misc]
    """Compresses as it sends."""

    def __call__(self, request: HttpRequest) -> Any:
        # With no fingerprint, or that of a page left open over an upgrade, the file is today's and is not kept long.
        request.path_info = _FINGERPRINT.sub("", request.path_info)
        return super().__call__(request)

    def serve(self, static_file: Any, request: HttpRequest) -> HttpResponseBase:
        if "HTTP_IF_NONE_MATCH" in request.META:  # compressing makes an ETag weak, and WhiteNoise compares exactly
            request.META["HTTP_IF_NONE_MATCH"] = request.META["HTTP_IF_NONE_MATCH"].removeprefix("W/")
        response: HttpResponseBase = super().serve(static_file, request)
        if request.path.startswith(current_folder()):
            response["Cache-Control"] = f"max-age={self.FOREVER}, public, immutable"
        if response.status_code == 200 and request.method == "GET" and request.path.endswith((".css", ".js", ".svg")):
            return GZipMiddleware(self).process_response(request, response)
        return response
