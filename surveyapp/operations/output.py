"""Files that commands write."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def whole_file(target: Path) -> Iterator[IO[bytes]]:
    """`target` appears whole or not at all, and only its owner can read it."""
    if target.exists() and not target.is_file():  # a pipe or a device is written to, never replaced
        with target.open("wb") as file:
            yield file
        return
    target = target.resolve()
    handle, unfinished = tempfile.mkstemp(prefix=f".{target.name}-", suffix=".part", dir=target.parent)
    try:
        with open(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        os.replace(unfinished, target)
    finally:
        Path(unfinished).unlink(missing_ok=True)
