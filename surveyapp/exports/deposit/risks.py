"""What a deposit tells about single papers, to a reader who has the list of papers."""

from collections import Counter

from surveyapp.exports.deposit.findings import Findings
from surveyapp.models import Survey
from surveyapp.queries.results import snapshots

LIST_IS_PUBLIC = "This risk report assumes that the list of papers is public, so a reader knows who is in each group."
NAMED = "This deposit names each paper beside its answers. Anyone who has it can read which paper has which flaw."


def least_flaws(findings: Findings) -> list[str]:
    """A histogram that starts above zero tells that much of every paper in it."""
    least = {
        total.group: next((flaws for flaws, papers in enumerate(total.per_paper.all.histogram) if papers), 0)
        for total in findings.write_up.report.totals
    }
    told = ", ".join(f"{flaws} in {year}" for year, flaws in least.items() if flaws)
    return [f"The histograms tell the fewest flaws that any paper has: {told}."] if told else []


def against_published_report(survey: Survey, findings: Findings, k: int) -> list[str]:
    if (last := snapshots.latest(survey)) is None:
        return []
    changed = {(pk, year) for pk, year, _ in last.papers} ^ {(paper.id, paper.year) for paper in findings.data.papers}
    if few := [size for size in Counter(findings.years.get(year, year) for _, year in changed).values() if size < k]:
        return [
            f"The report published on {last.created_at:%Y-%m-%d} differs from this deposit by only {min(few)} of one "
            "year’s papers. Anyone who has both can single those out."
        ]
    return []
