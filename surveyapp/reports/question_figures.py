"""Figures of answers, labels and scores."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from surveyapp.checklist.types import CountsAs
from surveyapp.reports import bars
from surveyapp.reports.bars import Bar, Block, Segment
from surveyapp.reports.drawing import COLOURS, FAINT, shortened
from surveyapp.reports.group_names import axis_names, key_to
from surveyapp.reports.sketch import Sketch
from surveyapp.stats.distributions import AnswerCounts, AnswerDistribution
from surveyapp.stats.intervals import Estimate
from surveyapp.stats.questions import ChoiceResult
from surveyapp.stats.report import CriterionResult, Report
from surveyapp.stats.scores import ScoreSummary
from surveyapp.stats.undefined import Undefined

# Dark and light by turns, and none of them a verdict's colour: an answer is neither good nor bad.
_ANSWER_COLOURS = ("#08519c", "#9ecae1", "#6a51a3", "#dadaeb", "#3a4150", "#6baed6", "#882255", "#e7c6dc")
_SINGLE = Segment("", "#6baed6")
_NOT_ASKED = Segment("Not asked", FAINT, "////")
_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\")  # for labels that count alike
_MOST_BARS = 120  # past this, a chart of several questions shows no groups
_MOST_GROUPS = 20
_MOST_OPTIONS = 12


def answers(report: Report, only: Sequence[ChoiceResult] = ()) -> Sketch:
    """A stacked bar for each group. Several choices overlap, so each of those options has a bar of its own."""

    def blocks(grouped: bool) -> list[Block]:
        shown = [each for each in only or report.choices if each.shares]
        return [(_options if each.several else _stacked)(report, each, grouped) for each in shown]

    found = blocks(grouped=True)
    if sum(len(block.bars) for block in found) > _MOST_BARS:
        found = blocks(grouped=False)
    return _chart(
        report,
        found,
        f"Share of {'all papers' if report.of_all else 'the papers asked'} (their number in brackets)",
    )


def labels(report: Report) -> Sketch:
    """A stacked bar for each verdict criterion, in a block for each scale."""
    sharing = defaultdict(list)
    for each in report.criteria:
        if spread := each.distribution:
            sharing[_label_segments(report, each, spread)].append(_bar(report, _title(each), spread))
    blocks = [Block("Final labels", segments, rows) for segments, rows in sharing.items()]
    return _chart(report, blocks, _axis(report))


def labels_by_group(report: Report, each: CriterionResult) -> Sketch:
    assert each.distribution
    rows = [_bar(report, name, counts) for name, counts in _parts(report, each.distribution, grouped=True)]
    return _chart(report, [Block(_title(each), _label_segments(report, each, each.distribution), rows)], _axis(report))


def scores(report: Report) -> Sketch:
    def bar(name: str, found: ScoreSummary) -> Bar:
        if isinstance(mean := found.mean, Undefined):
            return Bar(name, 0, [0])
        ends = found.mean_interval
        return Bar(name, found.papers, [mean], Estimate(mean, ends.low, ends.high) if ends else None)

    blocks, names = [], _group_names(report)
    for each in report.scores:
        groups = each.groups if 1 < len(each.groups) <= _MOST_BARS // len(report.scores) else []
        overall = [] if report.group_by == "version" else [bar("All", each)]
        blocks.append(Block(each.name, [_SINGLE], [*(bar(names[group.group], group) for group in groups), *overall]))
    return _chart(report, blocks, "Mean share of criteria met, with 95% interval (papers in brackets)")


def _group_names(report: Report) -> dict[str, str]:
    groups = [total.group for total in report.totals]
    return dict(zip(groups, axis_names(groups, venues=True)[0] if report.group_by == "venue" else groups, strict=True))


def _chart(report: Report, blocks: Sequence[Block], axis: str) -> Sketch:
    """With a key to the shortened names of the groups that it shows."""
    shown = {bar.name for block in blocks for bar in block.bars}
    names = _group_names(report).items()
    key = key_to({full: name for full, name in names if any(bar.endswith(name) for bar in shown)})
    return bars.chart(blocks, axis).with_note(key)


def _stacked(report: Report, each: ChoiceResult, grouped: bool) -> Block:
    kept = _commonest(each, len(_ANSWER_COLOURS))
    segments = [Segment(each.shares[at].name, colour) for at, colour in zip(kept, _ANSWER_COLOURS, strict=False)]
    has_rest = any(one.papers for at, one in enumerate(each.shares) if at not in kept)
    segments += [Segment("Rarer answers", "#858d9c", "....")] if has_rest else []
    has_unasked = each.denominator > each.asked

    def bar(name: str, counts: AnswerCounts) -> Bar:
        papers = [counts.shares[at].papers for at in kept]
        papers += [counts.asked - sum(papers)] if has_rest else []
        papers += [counts.denominator - counts.asked] if has_unasked else []
        return Bar(name, counts.denominator, [count / (counts.denominator or 1) for count in papers])

    rows = [bar(*part) for part in _parts(report, each, grouped)]
    return Block(_title(each), [*segments, _NOT_ASKED] if has_unasked else segments, rows)


def _options(report: Report, each: ChoiceResult, grouped: bool) -> Block:
    parts = _parts(report, each, grouped)
    parts = [part for part in parts if part[1] is not each] or parts
    kept, rows = _commonest(each, _MOST_OPTIONS), []
    for at in kept:
        for group, counts in parts:
            option, rate = counts.shares[at].name, counts.shares[at].rate
            name = option if counts is each else f"{shortened(option, 18)}, {group}"
            rows.append(Bar(name, counts.denominator, [rate.value if rate else 0], rate or None))
    remark = f"the {len(kept)} commonest of several" if len(kept) == _MOST_OPTIONS < len(each.shares) else "several"
    return Block(f"{shortened(_title(each), 45)} ({remark}, with 95% intervals)", [_SINGLE], rows)


def _commonest(each: ChoiceResult, most: int) -> list[int]:
    """The places of the answers that were given most, in the checklist's order."""
    given = [at for at, one in enumerate(each.shares) if one.papers]
    return sorted(sorted(given, key=lambda at: -each.shares[at].papers)[:most])


def _parts(report: Report, spread: AnswerDistribution, grouped: bool) -> list[tuple[str, AnswerCounts]]:
    """The largest groups that have papers, in their order, and then all papers."""
    groups = [group for group in spread.groups if group.denominator] if grouped else []
    largest = {group.group for group in sorted(groups, key=lambda group: -group.denominator)[:_MOST_GROUPS]}
    names = _group_names(report) if groups else {}
    parts: list[tuple[str, AnswerCounts]] = [(names[each.group], each) for each in groups if each.group in largest]
    if report.group_by == "version" and parts:
        return parts
    return [*(parts if len(parts) > 1 else []), ("All", spread)]


def _label_segments(report: Report, each: CriterionResult, spread: AnswerDistribution) -> tuple[Segment, ...]:
    classes = {one.label: CountsAs(one.counts_as) for one in each.labels}
    seen: Counter[CountsAs] = Counter()
    segments = []
    for one in spread.shares:
        kind = classes[one.answer]
        segments.append(Segment(f"{kind.symbol} {one.name}", COLOURS[kind], _HATCHES[seen[kind] % len(_HATCHES)]))
        seen[kind] += 1
    return (*segments, _NOT_ASKED) if report.of_all else tuple(segments)


def _bar(report: Report, name: str, counts: AnswerCounts) -> Bar:
    papers = [one.papers for one in counts.shares] + ([counts.papers - counts.asked] if report.of_all else [])
    return Bar(name, counts.denominator, [count / (counts.denominator or 1) for count in papers])


def _axis(report: Report) -> str:
    return f"Share of {report.denominator_in_words} (their number in brackets)"


def _title(each: CriterionResult | ChoiceResult) -> str:
    return f"{each.code}: {each.name}"
