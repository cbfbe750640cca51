"""What is slow to make from a survey, such as a figure: made once, and shared by all processes through a folder.

A file is named after all that it was made from. So it is never stale, and only somebody who may see that can find it.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.files import locks

from surveyapp import __version__
from surveyapp.pdf.cache import Cache

CACHE_BYTES = 100 * 10**6


def made_once(survey_id: int, source: object, make: Callable[[], bytes]) -> bytes:
    """`repr(source)` must hold all that the content depends on. Whoever asks while it is being made waits for it."""
    name = f"{survey_id}-{hashlib.sha256(repr((__version__, source)).encode()).hexdigest()}"
    cache = _cache()
    with _alone(cache.folder / f"{name}.lock"):
        return cache.read(name, make)


def forget(survey_id: int) -> None:
    _cache().forget(f"{survey_id}-")


def _cache() -> Cache:
    return Cache(Path(settings.DATA_DIR) / "results-cache", CACHE_BYTES)


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """The lock ends with its process, too. Without it, as on a full disk, work may be done twice, but does not fail."""
    with ExitStack() as held:
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, exist_ok=True)
            locks.lock(held.enter_context(path.open("ab")), locks.LOCK_EX)
        yield
    with suppress(OSError):
        path.unlink()
