"""Measures the real server on loopback, and prints the figures of docs/performance.md."""

import argparse
import pkgutil
import sys
import tempfile
import time
import traceback
from contextlib import ExitStack, closing
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

from benchmarks import parts, tables
from benchmarks.frame import FEWEST_PAPERS, PAPERS, POSTGRESQL, SQLITE, Bench
from benchmarks.rows import Row
from tests.processes.servers import Missing, Postgres

DATABASES = {"sqlite": SQLITE, "postgresql": POSTGRESQL}
PARTS = [module.name for module in pkgutil.iter_modules(parts.__path__)]
STARTED = time.monotonic()


def bounded(least, most):
    def number(text):
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least:,} to {most:,}")
        return int(text)

    return number


def say(text):
    print(f"[{time.monotonic() - STARTED:3.0f} s] {text}", file=sys.stderr)


def part_named(name):
    """One that cannot be imported fails when it is measured, like any other."""
    try:
        return import_module(f"benchmarks.parts.{name}")
    except Exception:
        return SimpleNamespace(TITLE=name, measure=lambda bench: import_module(f"benchmarks.parts.{name}"))


def rows_of(part, bench):
    """A part that fails keeps what it has measured, and counts as a missed target."""
    try:
        yield from part.measure(bench)
    except Exception as error:
        traceback.print_exc()
        yield Row("The rest of this part", f"failed with {type(error).__name__}", "running to its end", met=False)


def main():
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=list(DATABASES))
    parser.add_argument(
        "--papers",
        type=bounded(FEWEST_PAPERS, PAPERS),
        default=PAPERS,
        help="of the realistic survey; with fewer, all else shrinks too (default: %(default)s)",
    )
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the SQLite surveys here for the next run")
    options = parser.parse_args()
    databases = [DATABASES[name] for name in options.databases]
    machine, results = tables.machine(databases), {}

    with ExitStack() as stack:
        benches = [
            Bench(
                database,
                Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="surveyapp-bench-"))),
                options.papers,
                stack.enter_context(closing(Postgres())) if database == POSTGRESQL else None,
                options.keep and options.keep.resolve(),
            )
            for database in databases
        ]
        for name in options.parts:
            part = part_named(name)
            for bench in benches:
                if bench.database in getattr(part, "DATABASES", databases):
                    say(f"{name} on {bench.database}")
                    rows = results.setdefault(part.TITLE, {})[bench.database] = list(rows_of(part, bench))
                    say(f"\n{tables.section(part.TITLE, {bench.database: rows})}\n")
    command, minutes = " ".join(["scripts/bench", *sys.argv[1:]]), (time.monotonic() - STARTED) / 60
    print(f"`{command}` took {minutes:.0f} min on {machine}\n")
    print(tables.report(results))


try:
    main()
except Missing as missing:
    sys.exit(f"{missing}. Install it, or run with --databases sqlite.")
