"""The measurements as Markdown, for `docs/performance.md`."""

import os
import platform
import re
import sqlite3
import subprocess
from pathlib import Path

from benchmarks.frame import POSTGRESQL
from tests.processes.servers import program


def report(results):
    """`results` maps each part's title to its rows on each database."""
    missed = [
        f"- {title}, {database}. {row.work}: {row.measured}, against {row.target}."
        for title, by_database in results.items()
        for database, rows in by_database.items()
        for row in rows
        if not row.met
    ]
    verdict = "\n".join(["Targets missed, in bold below:\n", *missed]) if missed else "No target was missed."
    return "\n\n".join([verdict, *(section(title, by_database) for title, by_database in results.items())])


def section(title, by_database):
    cells, targets = {}, {}
    for database, rows in by_database.items():
        for row in rows:
            cells[row.work, database] = row.measured if row.met else f"**{row.measured}**"
            targets[row.work] = targets.get(row.work) or row.target
    lines = [
        ["Work", *by_database, "Target"],
        ["---", *["--:"] * len(by_database), "---"],
        *([work, *(cells.get((work, name), "") for name in by_database), target] for work, target in targets.items()),
    ]
    return "\n".join([f"### {title}\n", *(f"| {' | '.join(line)} |" for line in lines)])


def machine(databases):
    cpus = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpus.read_text()) if cpus.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    versions = [f"Python {platform.python_version()}", f"SQLite {sqlite3.sqlite_version}"]
    if POSTGRESQL in databases:
        versions.append("PostgreSQL " + subprocess.check_output([program("postgres"), "-V"], text=True).split()[2])
    return (
        f"{cores} cores ({model[1] if model else platform.machine()}), {memory:.0f} GiB, {platform.system()}, "
        f"{', '.join(versions)}. Load average before the run: {os.getloadavg()[0]:.1f}."
    )
