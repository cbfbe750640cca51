"""Styles and scripts, straight from the package or the checkout, with no step that collects them.

Pages ask for them under a fingerprint of all of them, which a script's relative imports inherit. So a browser keeps
them until an upgrade, and never mixes the scripts of two releases.
"""

import gzip
import hashlib
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware

_FINGERPRINT = re.compile(r"(?<=^/static/)[0-9a-f]{12}/")
_IMPORT = re.compile(r'^import [^"(]*"\./([\w-]+\.js)";', re.MULTILINE)


@cache
def current_folder() -> str:
    digest = hashlib.sha256()
    paths = {name: storage.path(name) for finder in finders.get_finders() for name, storage in finder.list(None)}
    for name, path in sorted(paths.items()):
        digest.update(name.encode() + Path(path).read_bytes())
    return f"{settings.STATIC_URL}{digest.hexdigest()[:12]}/"


def with_imports(*names: str) -> list[str]:
    """These files, and then all that the scripts among them import before they run."""
    found = list(names)
    for name in found:
        source = Path(str(finders.find(name))).read_text(encoding="utf-8")
        found += [each for script in _IMPORT.findall(source) if (each := f"js/{script}") not in found]
    return found


class FingerprintedStorage(StaticFilesStorage):
    def __init__(self) -> None:
        super().__init__(base_url=current_folder())


class StaticMiddleware(WhiteNoiseMiddleware):  # type: ignore[misc]
    """Compresses each file once. A review page asks for thirty, and twenty people may open one at the same time."""

    def __call__(self, request: HttpRequest) -> Any:
        # With no fingerprint, or that of a page left open over an upgrade, the file is today's and is not kept long.
        request.path_info = _FINGERPRINT.sub("", request.path_info)
        return super().__call__(request)

    def serve(self, static_file: Any, request: HttpRequest) -> HttpResponseBase:
        if "HTTP_IF_NONE_MATCH" in request.META:  # compressing makes an ETag weak, and WhiteNoise compares exactly
            request.META["HTTP_IF_NONE_MATCH"] = request.META["HTTP_IF_NONE_MATCH"].removeprefix("W/")
        response: HttpResponseBase
        if request.path.endswith((".css", ".js", ".svg")) and _wants_it_compressed(request, static_file):
            response = HttpResponse(**_compressed(static_file))
        else:
            response = super().serve(static_file, request)
        if request.path.startswith(current_folder()):
            response["Cache-Control"] = f"max-age={self.FOREVER}, public, immutable"
        return response


def _wants_it_compressed(request: HttpRequest, static_file: Any) -> bool:
    is_whole = request.method == "GET" and "HTTP_RANGE" not in request.META
    return (
        is_whole
        and not static_file.is_not_modified(request.META)
        and "gzip" in request.META.get("HTTP_ACCEPT_ENCODING", "")
    )


@lru_cache(maxsize=256)
def _compressed(static_file: Any) -> dict[str, Any]:
    plain = static_file.get_response("GET", {})
    with plain.file as file:
        content = gzip.compress(file.read(), mtime=0)
    headers = dict(plain.headers)
    headers |= {"Content-Encoding": "gzip", "Content-Length": len(content), "Vary": "Accept-Encoding"}
    return {"content": content, "headers": headers | {"ETag": f"W/{headers['ETag']}"}}
