"""Calculators that redo a paper's arithmetic from pasted numbers. They state results and leave the verdict alone."""

import re
from decimal import Decimal
from statistics import fmean, geometric_mean, median

from surveyapp.evidence.checks import pasted
from surveyapp.evidence.checks.calculator import Check, Field, Inputs, Result
from surveyapp.evidence.checks.differences import Sample, side
from surveyapp.evidence.checks.pasted import Quantity, Unclear
from surveyapp.stats.intervals import Estimate, wilson
from surveyapp.stats.undefined import Undefined

LARGEST_TABLE = 8  # systems, and outcomes
LEAST_NORMALIZED = 50  # per cent; results that all lie below it are not taken for shares of a baseline


def _figure(value: float, digits: int = 2) -> str:
    """`digits` decimals without trailing zeros, or three significant digits for a value that would vanish."""
    text = f"{value:.{digits}f}" if abs(value) >= 0.1 or abs(value) < 1e-12 else f"{value:.3g}"
    return re.sub(r"^-0$", "0", re.sub(r"\.0+$|(\.\d*?[1-9])0+$", r"\1", text)).replace("-", "−")


def _percent(share: float, digits: int = 1) -> str:
    return f"{_figure(100 * share, digits)}%"


def _factor(ratio: float) -> str:
    return f"{_figure(ratio, 3)}×"


def _span(estimate: Estimate, digits: int = 2) -> str:
    return f"({_figure(estimate.low, digits)}, {_figure(estimate.high, digits)})"


def _listed(quantities: list[Quantity]) -> str:
    return ", ".join(map(str, quantities))


_DIRECTION = Field("direction", "They measure", choices=(("cost", "Time or another cost"), ("rate", "Throughput")))


def _overhead(inputs: Inputs) -> Result:
    quantities = [inputs.positive("baseline"), inputs.positive("system")]
    (baseline, system), unit = pasted.in_one_unit(quantities)
    is_rate = None if inputs.has(_DIRECTION.name) else pasted.higher_is_better(unit)
    if is_rate is None:
        is_rate = inputs.choice(_DIRECTION, "Do these numbers measure a cost or a throughput?") == "rate"
    given = f"Baseline {quantities[0]}, system {quantities[1]}, read as {'throughput' if is_rate else 'cost'}."
    if is_rate:
        lines = [
            f"Change in throughput: {_percent(system / baseline - 1)}.",
            f"Overhead in time per unit of work: {_percent(baseline / system - 1)} ({_factor(baseline / system)}).",
        ]
        return Result(given, lines, "This is the CPU overhead only if the CPU was fully loaded in both runs.")
    lines = [
        f"Overhead: {_percent(system / baseline - 1)} ({_factor(system / baseline)} the baseline).",
        f"Dividing by the system's value instead of the baseline would give {_percent(1 - baseline / system)}.",
    ]
    return Result(given, lines)


def _as_overhead(text: str) -> float:
    quantity = pasted.number(text)
    if quantity.unit not in ("%", "×"):
        answers = [f"{quantity.value:g}{unit}" for unit in "%×"]
        raise Unclear(f"Is {quantity} in per cent, or a factor?", answers=[(answer, answer) for answer in answers])
    return quantity.value / 100 if quantity.unit == "%" else quantity.value - 1


def _points(inputs: Inputs) -> Result:
    first, second = inputs.read("first", _as_overhead), inputs.read("second", _as_overhead)
    for name, overhead in (("first", first), ("second", second)):
        if overhead <= -1:
            raise Unclear("Is this right? An overhead cannot be −100% or less.", name)
    lines = [f"Difference: {_figure(100 * (second - first))} percentage points."]
    if first > 0 and second >= 0:
        change = f"{_percent(abs(second / first - 1))} {'more' if second >= first else 'less'}"
        lines.append(f"The second overhead is {_factor(second / first)} the first: {change}.")
    lines.append(f"Change in total run time from the first to the second: {_percent((1 + second) / (1 + first) - 1)}.")
    return Result(f"Overheads of {_percent(first, 4)} and {_percent(second, 4)}.", lines)


def _cost(inputs: Inputs) -> Result:
    rates = [inputs.positive("baseline"), inputs.positive("system")]
    (baseline, system), unit = pasted.in_one_unit(rates)
    if pasted.higher_is_better(unit) is False:
        raise Unclear(f"Is {rates[0]} a throughput? This check needs work done in a unit of time.", "baseline")
    loads = []
    for name in ("baseline_load", "system_load"):
        loads.append(load := inputs.positive(name))
        if load.unit != "%":
            answers = [f"{load.value:g}%", *([f"{100 * load.value:g}%"] if load.value <= 1 else [])]
            raise Unclear(f"How many per cent is a load of {load}?", name, [(answer, answer) for answer in answers])
    ratio = (loads[1].value / system) / (loads[0].value / baseline)
    return Result(
        f"Baseline {rates[0]} at {loads[0]} CPU load, system {rates[1]} at {loads[1]}.",
        [
            f"Change in throughput: {_percent(system / baseline - 1)}.",
            f"Overhead in CPU time per unit of work: {_percent(ratio - 1)} ({_factor(ratio)}).",
        ],
    )


_KIND = Field(
    "kind",
    "They are",
    choices=(("overhead", "Overheads in per cent"), ("ratio", "Ratios"), ("normalized", "Per cent of the baseline")),
)
_AS_RATIO = {"overhead": (1, 0.01), "ratio": (0, 1), "normalized": (0, 0.01)}  # offset and scale


def _no_summary(text: str) -> list[Quantity]:
    if word := re.search(r"(?i)\b(geo\w*|g?mean|average|avg|median|overall|total)\b", text):
        raise Unclear(f"Is “{word[0]}” the paper's own summary? Move its number to the paper's figure.")
    return pasted.column(text)


def _evident_kind(values: list[Quantity]) -> str:
    """Empty if it takes a question: 79% and 104% may be overheads or normalized times."""
    unit, sizes = values[0].unit, [value.value for value in values]
    if unit == "%" and (min(sizes) <= 0 or max(sizes) < LEAST_NORMALIZED):
        return "overhead"
    return "ratio" if unit == "×" else ""


def _means(inputs: Inputs) -> Result:
    values = inputs.read("values", _no_summary)
    if len(values) < 2:
        raise Unclear("Which results are to be averaged? Paste two or more.", "values")
    units = {value.unit for value in values}
    if len(units) > 1 or not units <= {"", "%", "×"}:
        raise Unclear("Are these all overheads, or all ratios? Paste one kind, from one row or column.", "values")
    kind = _evident_kind(values)
    if inputs.has(_KIND.name) or not kind:
        kind = inputs.choice(_KIND, "What kind of numbers are these?")
    offset, scale = _AS_RATIO[kind]
    ratios = [offset + scale * value.value for value in values]
    if min(ratios) <= 0:
        raise Unclear("Are these right? A ratio must be above 0, and an overhead above −100%.", "values")
    means = {"geometric mean": geometric_mean(ratios), "arithmetic mean": fmean(ratios), "median": median(ratios)}
    given = f"{len(values)} values, read as {dict(_KIND.choices)[kind].lower()}: {_listed(values)}."
    lines = [f"{name.capitalize()}: {_percent(mean - 1, 2)} ({_factor(mean)})." for name, mean in means.items()]
    if inputs.has("reported"):
        reported = inputs.read("reported", pasted.number)
        if kind == "ratio" and reported.unit == "%" and reported.value >= LEAST_NORMALIZED:
            raise _overhead_or_normalized(reported)
        its_kind = {"×": "ratio", "%": "overhead" if kind == "ratio" else kind}.get(reported.unit, kind)
        input_rounding = scale * fmean(value.rounding for value in values)
        lines.append(_match(reported, its_kind, means, input_rounding))
    return Result(given, lines)


def _overhead_or_normalized(reported: Quantity) -> Unclear:
    share = Decimal(str(reported).removesuffix("%")).scaleb(-2)  # which keeps the digits, and so the rounding
    answers = [("An overhead", f"{1 + share}×"), ("Per cent of the baseline", f"{share}×")]
    return Unclear(f"What kind of number is {reported}?", "reported", answers)


def _match(reported: Quantity, kind: str, means: dict[str, float], input_rounding: float) -> str:
    offset, scale = _AS_RATIO[kind]
    for slack, verb in ((1e-12, "matches"), (input_rounding, "is within rounding of")):
        reach = scale * reported.rounding + slack
        if names := [name for name, mean in means.items() if abs(offset + scale * reported.value - mean) <= reach]:
            undecided = ", so these numbers cannot tell them apart" if len(names) > 1 else ""
            return f"The paper's {reported} {verb} the {' and the '.join(names)}{undecided}."
    return f"The paper's {reported} matches none of these."


def _interval_lines(sample: Sample) -> list[str]:
    lines = []
    for confidence in (0.95, 0.99):
        t, normal = sample.t_interval(confidence), sample.normal_interval(confidence)
        finding = {
            (False, False): "no significant difference",
            (False, True): "significant by the normal interval only, which is too narrow for few runs",
            (True, True): "a significant difference",
        }[bool(side(t, 0)), bool(side(normal, 0))]
        lines.append(f"{confidence:.0%} interval: t {_span(t)}, normal {_span(normal)}: {finding}.")
    return lines


def _paired_runs(inputs: Inputs) -> Result:
    first, second = inputs.read("a", pasted.column), inputs.read("b", pasted.column)
    if len(first) < 2:
        raise Unclear("What did A measure? Paste one result for each of two or more configurations.", "a")
    if len(first) != len(second):
        raise Unclear(f"A has {len(first)} results and B has {len(second)}. Which runs belong together?", "b")
    values, unit = pasted.in_one_unit(first + second)
    pairs = list(zip(values[: len(first)], values[len(first) :], strict=True))
    sample = Sample.of([b - a for a, b in pairs])
    given = f"A: {_listed(first)}. B: {_listed(second)}."
    mean = f"{_figure(sample.mean, 3)} {unit}".strip()
    lines = [f"Mean of B − A over {sample.n} pairs: {mean}, SD {_figure(sample.sd, 3)}.", *_interval_lines(sample)]
    if min(values) <= 0:
        return Result(given, [*lines, "Ratios need values above zero."])
    over_a = Sample.of([b / a for a, b in pairs]).t_interval(0.95)
    over_b = Sample.of([a / b for a, b in pairs]).t_interval(0.95)
    for name, ratio, b_higher in (("B / A", over_a, side(over_a, 1)), ("A / B", over_b, -side(over_b, 1))):
        finding = {1: "B is higher", -1: "A is higher", 0: "no significant difference"}[b_higher]
        lines.append(f"Arithmetic mean of {name}: {_figure(ratio.value, 3)}, 95% t {_span(ratio, 3)}: {finding}.")
    swapped = side(over_a, 1) != -side(over_b, 1)
    return Result(given, lines, "Swapping the baseline changes the conclusion from the ratios." if swapped else "")


def _paired_summary(inputs: Inputs) -> Result:
    n = inputs.read("n", pasted.count)
    if n < 2:
        raise Unclear("How many pairs were there? An interval needs two or more.", "n")
    quantities = [inputs.read("mean", pasted.number), inputs.read("sd", pasted.number)]
    (mean, sd), _ = pasted.in_one_unit(quantities)
    if sd < 0:
        raise Unclear("Is this right? A standard deviation cannot be negative.", "sd")
    given = f"n = {n}, mean difference {quantities[0]}, SD {quantities[1]}."
    return Result(given, _interval_lines(Sample(n, mean, sd)))


def _denominators(inputs: Inputs, total: int, prefix: str) -> tuple[int, dict[str, int]]:
    """One tool's detections, and the denominators that were given for it."""
    counts, ceiling = {}, total
    for name in ("processed", "unaltered", "detected"):
        if name == "detected" or inputs.has(prefix + name):
            counts[name] = inputs.read(prefix + name, pasted.count)
            if counts[name] > ceiling:
                raise Unclear(f"Is {counts[name]} right? It is part of a count of only {ceiling}.", prefix + name)
            ceiling = counts[name]
    return counts.pop("detected"), {"raw": total, **counts}


def _detection(inputs: Inputs) -> Result:
    total = inputs.read("total", pasted.count)
    if not total:
        raise Unclear("How many test cases were there? There must be at least one.", "total")
    tools = {"Tool": _denominators(inputs, total, "")}
    if any(inputs.has(f"other_{name}") for name in ("processed", "unaltered", "detected")):
        tools["Other tool"] = _denominators(inputs, total, "other_")
    lines, scores = [], []
    for tool, (detected, denominators) in tools.items():
        scores.append({name: detected / of for name, of in denominators.items() if of})
        shown = [f"{name} {_percent(share, 2)} ({detected}/{denominators[name]})" for name, share in scores[-1].items()]
        lines.append(f"{tool}: {', '.join(shown)}.")
    for name, share in scores[0].items() if len(scores) > 1 else ():
        if name in scores[1]:
            other = scores[1][name]
            gain = _percent(share / other - 1) if other else "undefined"
            lines.append(f"Gain on the {name} score: {gain} ({_figure(100 * (share - other))} points).")
    return Result(f"{total} test cases.", lines)


def _outcomes(inputs: Inputs) -> Result:
    from surveyapp.stats.contingency import SMALL_EXPECTED, chi_square  # every process would load NumPy

    rows = inputs.read("counts", pasted.count_rows)
    widths = sorted({len(counts) for _, counts in rows})
    if len(widths) > 1:
        question = f"One line has {widths[0]} counts and another {widths[-1]}. Is a number part of a name?"
        raise Unclear(f"{question} End each name with a colon.", "counts")
    if not 2 <= len(rows) <= LARGEST_TABLE or not 2 <= widths[0] <= LARGEST_TABLE:
        raise Unclear(f"Which counts? Give 2 to {LARGEST_TABLE} systems, one a line, and as many outcomes.", "counts")
    named = [(name or f"System {place}", counts) for place, (name, counts) in enumerate(rows, 1)]
    lines = []
    for name, counts in named:
        shares = [share for count in counts if not isinstance(share := wilson(count, sum(counts)), Undefined)]
        if not shares:
            raise Unclear(f"Did {name} have no runs? Leave its line out.", "counts")
        shown = [f"{_percent(share.value)} ({_figure(100 * share.low, 1)}–{_percent(share.high)})" for share in shares]
        lines.append(f"{name}, {sum(counts)} runs: {', '.join(shown)}.")
    given = "; ".join(f"{name}: {'/'.join(map(str, counts))}" for name, counts in named) + "."
    lines.append("In brackets are 95% Wilson intervals.")
    test = chi_square([counts for _, counts in rows])
    if isinstance(test, Undefined):
        return Result(given, [*lines, "There is no test: all runs had the same outcome."])
    p = "p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}"
    lines.append(f"Chi-square {_figure(test.statistic)}, df {test.df}, {p}.")
    small = test.min_expected < SMALL_EXPECTED
    return Result(given, lines, f"An expected count is below {SMALL_EXPECTED}, so p is rough." if small else "")


CHECKS = {
    check.name: check
    for check in (
        Check(
            "overhead",
            "Overhead and slowdown",
            (Field("baseline", "Baseline", "5 s"), Field("system", "System", "20 s"), _DIRECTION),
            _overhead,
        ),
        Check(
            "points",
            "Per cent or points",
            (Field("first", "First overhead", "10%"), Field("second", "Second overhead", "20%")),
            _points,
        ),
        Check(
            "cost",
            "Cost per unit of work",
            (
                Field("baseline", "Baseline throughput", "900 req/s"),
                Field("baseline_load", "Baseline CPU load", "40%"),
                Field("system", "System throughput", "880 req/s"),
                Field("system_load", "System CPU load", "65%"),
            ),
            _cost,
        ),
        Check(
            "means",
            "Kinds of mean",
            (
                Field("values", "Result of each benchmark", "bzip2 3.1%  mcf 12%  povray 48%", many=True),
                Field("reported", "The paper's figure (optional)", "21%"),
                _KIND,
            ),
            _means,
        ),
        Check(
            "paired-runs",
            "Paired runs",
            (
                Field("a", "System A, by configuration", "12.1 s  30.4 s  8.2 s", many=True),
                Field("b", "System B, in the same order", "13.0 s  29.8 s  9.9 s", many=True),
            ),
            _paired_runs,
        ),
        Check(
            "paired-summary",
            "Interval from n, mean and SD",
            (
                Field("n", "Number of pairs", "32"),
                Field("mean", "Mean difference", "23.9 s"),
                Field("sd", "SD of the differences", "91.4 s"),
            ),
            _paired_summary,
        ),
        Check(
            "detection",
            "Detection scores",
            (
                Field("total", "Test cases", "226"),
                Field("detected", "Detected", "144"),
                Field("processed", "Processed (optional)", "226"),
                Field("unaltered", "Unaltered (optional)", "204"),
                Field("other_detected", "Other tool: detected (optional)", "107"),
                Field("other_processed", "Other tool: processed", "226"),
                Field("other_unaltered", "Other tool: unaltered", "200"),
            ),
            _detection,
        ),
        Check(
            "outcomes",
            "Outcome distributions",
            (Field("counts", "Counts of each outcome, one system a line", "Old: 182 66 304\nNew: 188 63 301", True),),
            _outcomes,
        ),
    )
}
