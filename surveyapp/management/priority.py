"""People come before jobs: a worker takes the CPU time that the web processes leave."""

import os
from contextlib import suppress
from pathlib import Path

NICENESS = 10
SESSION_PRIORITY = Path("/proc/self/autogroup")


def lower() -> None:
    """Linux may share the CPU equally between sessions, whatever the niceness of their processes.

    So a process that leads its session, as a service does, lowers that too. A terminal's is not ours to lower.
    """
    if not hasattr(os, "nice"):
        return
    os.nice(NICENESS)
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            SESSION_PRIORITY.write_text(str(NICENESS))
