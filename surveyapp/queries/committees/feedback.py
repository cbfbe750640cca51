"""What a paper's authors can be told, and what its final version changed. Both read outcomes only."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from surveyapp import access
from surveyapp.checklist.types import Answer
from surveyapp.models import Criterion, Membership, Outcome, Paper
from surveyapp.queries.committees.names import Doubt, NameRemover
from surveyapp.text import listing, plural

ANONYMOUS = "[a reviewer]"


@dataclass(frozen=True)
class Feedback:
    text: str
    names_removed: int
    unsettled: list[str]  # the codes of criteria in recheck, which the text leaves out
    doubts: list[Doubt] = field(default_factory=list)


@dataclass(frozen=True)
class Change:
    criterion: Criterion
    submitted: Answer | None  # None until there is a final label
    final: Answer | None

    @property
    def kind(self) -> str:
        if self.submitted is None or self.final is None:
            return "pending"
        if not self.criterion.answers.is_verdict:
            return "" if self._is_alike(self.submitted.label, self.final.label) else "changed"
        affected = (self.submitted.affected, self.final.affected)
        return {(True, False): "fixed", (True, True): "remains", (False, True): "new"}.get(affected, "")

    def _is_alike(self, before: str, after: str) -> bool:
        """An empty label was not asked. Two texts are not compared."""
        return self.criterion.answers.final_of(before, after) is not None if before and after else before == after


def feedback(member: Membership, paper: Paper, choices: Mapping[str, bool] | None = None) -> Feedback:
    """`choices` says, by a doubt's key, whether the chair takes its word for a name."""
    rows = access.outcomes(member).filter(paper=paper, is_verdict=True).settled()
    settled = list(rows.select_related("criterion", "first_verdict", "second_verdict").order_by("criterion__position"))
    flaws = [outcome for outcome in settled if outcome.criterion.label(outcome.final_label).counts_as.affected]
    flaws.sort(key=lambda outcome: not outcome.criterion.high_impact)
    high = sum(outcome.criterion.high_impact for outcome in flaws)
    found = f"We found {plural(len(flaws), 'point')} to address" if flaws else "We found nothing to address"
    blocks = [
        f"Feedback on “{paper.title}”{' (final version)' if paper.follows_id else ''}",
        f"The paper was read against the checklist “{member.survey.checklist_name}”. "
        f"{found}{f', {high} of high impact' if high else ''}.",
    ]
    if member.survey.synthetic:
        blocks.insert(0, "Synthetic data: this paper and its verdicts are made up.")
    if paper.follows and (
        fixed := [c.criterion.code for c in changes(member, paper.follows, paper) if c.kind == "fixed"]
    ):
        blocks.append(f"Fixed since the submitted version: {listing(fixed)}.")
    names = NameRemover(paper, ANONYMOUS, choices or {})
    blocks += [f"{number}. " + "\n".join(_lines(outcome, names)) for number, outcome in enumerate(flaws, 1)]
    text = "\n\n".join(blocks) + "\n"
    answered = [outcome.criterion_id for outcome in settled]
    answered += (
        access.outcomes(member).filter(paper=paper, how=Outcome.How.NOT_ASKED).values_list("criterion", flat=True)
    )
    unsettled = Criterion.objects.active().verdicts().filter(survey_id=member.survey_id).exclude(pk__in=answered)
    return Feedback(text, text.count(ANONYMOUS), list(unsettled.values_list("code", flat=True)), names.doubts)


def changes(member: Membership, submitted: Paper, final: Paper) -> list[Change]:
    outcomes = access.outcomes(member).filter(paper__in=[submitted, final])
    found = {(outcome.paper_id, outcome.criterion_id): outcome for outcome in outcomes}

    def label(paper: Paper, criterion: Criterion) -> Answer | None:
        outcome = found.get((paper.pk, criterion.pk))
        if outcome and outcome.how == Outcome.How.NOT_ASKED:
            return Answer("", outcome.get_how_display(), None)
        return criterion.answers.show(outcome.final_label) if outcome and outcome.final_label else None

    criteria = Criterion.objects.active().filter(survey_id=member.survey_id)
    return [Change(criterion, label(submitted, criterion), label(final, criterion)) for criterion in criteria]


def _lines(outcome: Outcome, names: NameRemover) -> Iterator[str]:
    """A reviewer who saw no flaw argued for another label, so their note and quotes are left out."""
    criterion = outcome.criterion
    label = criterion.label(outcome.final_label)
    yield f"{criterion.code} {criterion.name} ({label.name.lower()}{', high impact' if criterion.high_impact else ''})"
    verdicts = [
        v for v in (outcome.first_verdict, outcome.second_verdict) if v and criterion.label(v.label).counts_as.affected
    ]
    reasons = _distinct([outcome.reason, *(verdict.note for verdict in verdicts)])
    for reason in [names.without_names(reason, criterion.code) for reason in reasons] or _distinct(
        [criterion.when.get(label.label, "")]
    ):
        yield _item("Reason", reason)
    evidence = [item for verdict in verdicts for item in verdict.evidence]
    for page, text in sorted({(item["page"], item["text"]) for item in evidence if item["kind"] == "quote"}):
        yield _item(f"Page {page}", f"“{text}”")
    for text in _distinct(item["text"] for item in evidence if item["kind"] == "region"):
        yield _item("See", text)
    for text in _distinct(item["text"] for item in evidence if item["kind"] == "check"):
        yield _item("Number check", text)
    if criterion.advice:
        yield _item("Advice", criterion.advice)


def _item(heading: str, text: str) -> str:
    return f"   - {heading}: " + "\n     ".join(text.splitlines())


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, texts))))
