"""Settings that stop a job at the worst moment: everything is written, and nothing is committed.

While the file `hold` is in the folder above the data folder, the job writes its process id to `held` and waits.
If that file names a kind of job, others pass.
While the file `poison` is there, its process dies.
"""

import os
import signal
import time

from django.db.models.signals import post_save

from surveyapp.settings import *  # noqa: F403
from surveyapp.settings import DATA_DIR


def spring(instance, **details):
    if type(instance).__name__ != "Job" or instance.state != "done":
        return
    folder = DATA_DIR.parent
    if (folder / "poison").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    try:
        if (folder / "hold").read_text() not in ("", instance.kind):
            return
    except FileNotFoundError:
        return
    (folder / "held").write_text(str(os.getpid()))
    while (folder / "hold").exists():
        time.sleep(0.05)


post_save.connect(spring)
