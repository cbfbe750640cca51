"""How a job talks to HotCRP: in short turns, between which it waits out a pause or a fault without holding a worker."""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from surveyapp import access
from surveyapp.actions.connections import tokens
from surveyapp.db.exclusive import exclusive
from surveyapp.errors import Refused
from surveyapp.jobs import outside
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import Effort
from surveyapp.models import Job
from surveyapp.queries import connections
from surveyapp.services.failures import Throttled, Unreachable
from surveyapp.services.hotcrp import Site, TokenRefused

TURN_SECONDS = 15
BETWEEN_TURNS = timedelta(seconds=1)  # the next may be another process's, which knows no earlier request
RETRY_SECONDS = (1, 3, 10)  # after each fault in a row
MAX_PAUSES = 5  # in a row
LONGEST_PAUSE_SECONDS = 3_900  # a little over HotCRP's longest window


class Turn:
    def __init__(self, job: Job) -> None:
        self.job, self.member = job, job.member
        self.connection = access.one_or_404(
            connections.own(job.member), pk=job.params["connection"], site=job.params["site"]
        )
        self.effort: Effort = job.result.setdefault("effort", Effort(requests=0, failures=0, pauses=0, not_before=0))
        token = tokens.required(self.connection)
        self.site = Site(outside.client(), self.connection.site, token, self.effort["requests"])
        self._ends = time.monotonic() + TURN_SECONDS

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._ends

    def require_rights(self) -> None:
        """Before each step, since a chair may be removed, disabled or given a conflict while their job runs."""
        if not connections.unfinished_jobs(self.connection).filter(pk=self.job.pk).exists():
            raise jobs.AlreadyFinished
        tokens.required(self.connection)
        access.forget_conflicts()

    @contextmanager
    def saving(self) -> Iterator[None]:
        """The transaction of one step that is done."""
        with jobs.saving(self.job):
            yield
            self.effort.update({"requests": self.site.requests, "failures": 0, "pauses": 0})

    def wait(self, seconds: float, why: str) -> None:
        with jobs.saving(self.job):
            self.effort.update({"requests": self.site.requests, "not_before": time.time() + seconds})
        jobs.progress(self.job, Job.objects.values_list("percent", flat=True).get(pk=self.job.pk), why)
        jobs.give_way(self.job, timedelta(seconds=seconds))


def take(job: Job, work: Callable[[Turn], bool]) -> None:
    """`work` goes on from the job's bookmark, and returns whether it has finished the job."""
    access.require_chair(job.member)
    turn = Turn(job)
    if (left := turn.effort["not_before"] - time.time()) > 0:  # a command does not wait for a job to be due
        jobs.give_way(job, timedelta(seconds=left))
        return
    try:
        # One turn at a time keeps to the site's rate, and keeps two chairs from adding the same comment.
        with exclusive("hotcrp", zlib.crc32(turn.site.address.encode())) as held:
            if not (held and work(turn)):
                jobs.give_way(job, BETWEEN_TURNS)
    except Throttled as pause:
        turn.effort["pauses"] += 1
        if turn.effort["pauses"] > MAX_PAUSES or pause.seconds > LONGEST_PAUSE_SECONDS:
            raise Refused(f"{pause} Try again later.") from None
        turn.wait(pause.seconds, f"{pause} Waiting")
    except Unreachable as fault:
        failures = turn.effort["failures"] = turn.effort["failures"] + 1
        if failures > len(RETRY_SECONDS):
            raise Refused(f"{fault} It was tried {failures} times.") from None
        turn.wait(RETRY_SECONDS[failures - 1], f"{fault} Trying again")
    except TokenRefused:
        if turn.connection.synced_at is None:  # one that has worked may work again, and HotCRP shows it only once
            tokens.forget(turn.connection)
        raise
