"""A folder of files that can be made again, kept under a size by dropping those used longest ago.

Any number of threads and processes may share one folder.
"""

import contextlib
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

UNFINISHED = ".part"


@dataclass(frozen=True)
class Cache:
    folder: Path
    max_bytes: int

    def read(self, name: str, make: Callable[[], bytes]) -> bytes:
        """The bytes under `name`, made and kept if they are not there. A full disk costs time, but does not fail."""
        with contextlib.suppress(OSError):
            os.utime(self.folder / name)
            return (self.folder / name).read_bytes()
        content = make()
        with contextlib.suppress(OSError):
            self._keep(name, content)
        return content

    def path(self, name: str, make: Callable[[], bytes]) -> Path:
        """Like `read`, for those who need a file. Use it at once: it is the last to be dropped, but it will be."""
        try:
            os.utime(self.folder / name)
        except FileNotFoundError:
            self._keep(name, make())
        return self.folder / name

    def forget(self, prefix: str) -> None:
        for path in self.folder.glob(f"{prefix}*"):
            path.unlink(missing_ok=True)

    def _keep(self, name: str, content: bytes) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._make_room(len(content))
        handle, unfinished = tempfile.mkstemp(suffix=UNFINISHED, dir=self.folder)
        try:
            with open(handle, "wb") as file:
                file.write(content)
            os.replace(unfinished, self.folder / name)
        finally:
            Path(unfinished).unlink(missing_ok=True)

    def _make_room(self, needed: int) -> None:
        files = []
        for entry in os.scandir(self.folder):
            with contextlib.suppress(FileNotFoundError):
                status = entry.stat()
                files.append((status.st_mtime_ns, status.st_size, entry.path))
        excess = sum(size for _, size, _ in files) + needed - self.max_bytes
        for _, size, path in sorted(files):
            if excess <= 0:
                return
            Path(path).unlink(missing_ok=True)
            excess -= size
