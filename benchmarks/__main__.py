"""Measures the real server on loopback, and prints the tables of docs/performance.md."""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

from benchmarks import load, pages, tables
from tests.processes.servers import Instance, Missing, Postgres, Redis

DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}
PARTS = ("pages", "load")
BUILDS = 3
STARTED = time.monotonic()


def bounded(least, most):
    def number(text):
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least:,} to {most:,}")
        return int(text)

    return number


def say(text):
    print(f"[{time.monotonic() - STARTED:3.0f} s] {text}", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=bounded(20, 20_000), default=[50, 500, 5_000], metavar="PAPERS")
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=list(DATABASES))
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS, help="commands are timed in any case")
    parser.add_argument("--rounds", type=bounded(1, 500), default=60, help="requests for each page (default: 60)")
    parser.add_argument("--seconds", type=bounded(3, 600), default=120, help="of each load test (default: 120)")
    options = parser.parse_args()
    databases, sizes = [DATABASES[name] for name in options.databases], sorted(set(options.sizes))
    machine = tables.machine(databases)

    commands, measured, loads = {}, {}, {}
    for database in databases:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="surveyapp-bench-")))
            postgres = stack.enter_context(closing(Postgres())) if database == "PostgreSQL" else None
            for size in sizes:
                say(f"{database}, {size:,} papers: commands")
                runs = []
                for run in range(BUILDS):  # an import needs a new instance each time; the last goes on to the pages
                    settings = {"DATABASE_URL": postgres.new_database()} if postgres else {}
                    instance = Instance(
                        folder / f"{size}-{run}", DJANGO_SETTINGS_MODULE="benchmarks.settings", **settings
                    )
                    stack.enter_context(closing(instance))
                    survey = instance.call("build", "benchmarks.inside", papers=size)
                    runs.append(survey["commands"])
                commands[database, size] = {name: median(run[name] for run in runs) for name in runs[0]}
                if "pages" in options.parts:
                    say(f"{database}, {size:,} papers: pages")
                    measured[database, size] = pages.measure(instance, survey, options.rounds)
            if "load" in options.parts:
                say(f"{database}, {size:,} papers: load")
                if postgres:
                    instance.env["CELERY_BROKER_URL"] = stack.enter_context(closing(Redis(folder))).url
                loads[database] = load.measure(instance, survey, load.REVIEWERS[database], options.seconds)
    say("done")
    print(f"`{' '.join(['scripts/bench', *sys.argv[1:]])}` on {machine}\n")
    print(tables.report(commands, measured, loads))


try:
    main()
except Missing as missing:
    sys.exit(f"{missing}. Install it, or run with --databases sqlite.")
