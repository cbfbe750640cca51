"""What a part of the benchmark is given: running servers, each with its own copy of a survey that is built once."""

import json
import os
import subprocess
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from benchmarks.rows import timed
from tests.processes.servers import Instance, Postgres, Process, Redis, Reviewer, Visitor

SQLITE, POSTGRESQL = "SQLite", "PostgreSQL"
PAPERS, CRITERIA, MANY_CRITERIA = 2_000, 22, 150
FEWEST_PAPERS, PLAIN_PAPERS = 100, 5_000
TRIVIAL_PAGE = "/accounts/logout/"


@dataclass
class Site:
    """A running server. `survey` is what its `build` returned."""

    instance: Instance
    server: Process
    survey: dict

    @property
    def root(self):
        return f"/surveys/{self.survey['slug']}"

    def chair(self):
        return Visitor(self.server.port, self.survey["chair"])

    def reviewer(self, number=0):
        return Reviewer(self.server.port, self.survey, number)

    def trivial(self):
        """The seconds that the trivial page takes now."""
        visitor = self.reviewer()
        return median([timed(lambda: visitor.get(TRIVIAL_PAGE)) for _ in range(40)][10:])


@dataclass
class Bench:
    database: str
    folder: Path
    papers: int = PAPERS  # fewer in a trial
    postgres: Postgres | None = None
    kept: Path | None = None  # where surveys on SQLite stay for the next run
    _urls: dict = field(default_factory=dict)

    @property
    def is_trial(self):
        return self.papers < PAPERS

    def scaled(self, full, least=1):
        """A size or a number of repeats, which shrinks with the survey in a trial."""
        return max(least, full * self.papers // PAPERS) if self.is_trial else full

    @contextmanager
    def serving(self, criteria=CRITERIA, *, broker=False, **settings):
        """A server with a new copy of the realistic survey. With `broker`, Redis and a worker run its jobs."""
        with self.serving_copy(self.realistic(criteria), broker=broker, **settings) as site:
            yield site

    def realistic(self, criteria=CRITERIA, share=1):
        papers = max(FEWEST_PAPERS, round(self.papers * share))
        name = str(criteria) if papers == PAPERS else f"{criteria}-of-{papers}"
        return self.built(name, "benchmarks.realistic", papers=papers, criteria=criteria)

    def plain(self, share=1):
        papers = round(self.scaled(PLAIN_PAPERS) * share)
        return self.built(f"plain-{papers}", "benchmarks.plain", papers=papers)

    def built(self, name, module, **arguments):
        """The data folder that `module.build` fills, once. Its result is in `survey.json` there."""
        data = (self.kept if self.kept and not self.postgres else self.folder) / name
        if not data.exists():
            with self.instance() as instance:
                survey = instance.call("build", module, **arguments)
                (instance.data / "survey.json").write_text(json.dumps(survey))
                unfinished = data.with_name(f"{name}.{os.getpid()}")  # a run that is cut short keeps no half copy
                _copy(instance.data, unfinished)
                unfinished.rename(data)
                self._urls[data] = instance.env.get("DATABASE_URL")
        return data

    @contextmanager
    def serving_copy(self, built, *, broker=False, **settings):
        with self.instance(built, **settings) as instance:
            if broker:
                redis = Redis(instance.folder)
                instance.processes.append(redis.process)
                instance.env["CELERY_BROKER_URL"] = redis.url
            server = instance.serve()
            if broker:
                instance.start("worker")
            yield Site(instance, server, json.loads((built / "survey.json").read_text()))

    @contextmanager
    def instance(self, built=None, **settings):
        """An installation that is not running: an empty one, or a copy of a built one."""
        if self.postgres:
            template = self._urls[built].rpartition("/")[2] if built else "template1"
            settings["DATABASE_URL"] = self.postgres.new_database(template)
        settings.setdefault("DJANGO_SETTINGS_MODULE", "benchmarks.settings")
        with (
            tempfile.TemporaryDirectory(dir=self.folder) as folder,
            closing(Instance(Path(folder), **settings)) as instance,
        ):
            if built:
                _copy(built, instance.data)
            yield instance


def _copy(source, target):
    """Most PDFs are links to one file, and `shutil` would write out each."""
    target.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cp", "-a", source, target], check=True)
