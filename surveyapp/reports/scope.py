"""Which papers a report counts and which it leaves out, in plain sentences."""

from collections.abc import Sequence

from surveyapp.stats import by_answer
from surveyapp.stats.report import Report
from surveyapp.text import plural


def scope(report: Report) -> list[str]:
    """Which papers the report counts, and which it does not."""
    counted = plural(report.papers, "finished paper")
    if report.group_by == "version":
        counted += ", each in both versions"
    sentences = [f"Based on {counted}; {plural(report.pending, 'is', 'are') if report.pending else 'none is'} pending."]
    if report.read_once:
        twice = plural(report.read_twice, "was", "were") if report.read_twice else "none was"
        sentences.append(f"Of these, {twice} read twice, and {report.read_once:,} by a single reviewer.")
    for facet, values in report.filters.items():
        sentences.append(f"Only {'papers with ' if by_answer.code_of(facet) else ''}{kept_by(facet, values)}.")
    if report.paper_version == "final":
        sentences.append("Final versions stand in for submitted ones.")
    if report.flawed_only:
        sentences.append("Rates, tests and histograms count flawed pairs only.")
    if report.met and report.criteria:
        sentences.append("Rates and tests count the papers that meet a criterion.")
    if report.of_all:
        sentences.append("Shares are of all these papers, also those not asked or N/A.")
    sentences += left_out(report)
    if report.awaiting_recheck:
        waiting = plural(report.awaiting_recheck, "paper that awaits a recheck is", "papers that await a recheck are")
        sentences.append(f"{waiting} left out of that criterion and of per-paper figures.")
    return sentences


def kept_by(facet: str, values: Sequence[str]) -> str:
    """One filter, to follow "papers with"."""
    if code := by_answer.code_of(facet):
        return f"the answer {' or '.join(f'“{value}”' for value in values)} to {code}"
    return f"{facet} {' or '.join(values)}"


def left_out(report: Report) -> list[str]:
    papers = report.left_out_for_conflict
    return [f"{plural(papers, 'paper is', 'papers are')} left out for a conflict of interest."] if papers else []
