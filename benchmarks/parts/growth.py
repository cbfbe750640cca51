"""What an import, a report and an export cost on each survey, against the same survey with a tenth of the papers."""

import json

from benchmarks.rows import Row, duration

TITLE = "Ten times the papers"
MOST = 12


def measure(bench):
    for name, built in (("plain", bench.plain), ("realistic", bench.realistic)):
        small, large = _seconds(bench, built(share=0.1)), _seconds(bench, built())
        for work, seconds in large.items():
            times = seconds / small[work]
            measured = f"{duration(small[work])} to {duration(seconds)}: {times:.1f} times"
            yield Row(f"{work}, {name} survey", measured, f"{MOST} times", times <= MOST)


def _seconds(bench, built):
    imported = json.loads((built / "survey.json").read_text())["import_seconds"]
    with bench.instance(built) as instance:
        return {"Import": imported, **instance.call("time_commands", "benchmarks.inside")}
