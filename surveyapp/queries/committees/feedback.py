"""What a paper's authors can be told, and what its final version changed. Both read outcomes only."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from surveyapp import access
from surveyapp.checklist.types import Answer
from surveyapp.models import Criterion, Membership, Outcome, Paper
from surveyapp.queries.committees.names import Doubt, NameRemover, TeamNames, members_involved
from surveyapp.text import listing, plural

ANONYMOUS = "[a reviewer]"

_Finals = dict[int | None, dict[int, str]]  # final labels by paper and criterion; empty where it was not asked


@dataclass(frozen=True)
class Feedback:
    text: str
    names_removed: int
    unsettled: list[str]  # the codes of criteria in recheck, which the text leaves out
    doubts: list[Doubt] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)  # the final labels that the text rests on, by criterion id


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
    return FeedbackWriter(member).write([paper], choices)[0]


class FeedbackWriter:
    """Generates the feedback on many papers, with the same few queries as on one."""

    def __init__(self, member: Membership) -> None:
        self.member = member
        self.criteria = {criterion.pk: criterion for criterion in access.criteria(member).active().verdicts()}
        self.flaw_labels = {
            (pk, label.label) for pk, each in self.criteria.items() for label in each.scale if label.counts_as.affected
        }
        self.team = TeamNames(member.survey_id)

    def write(self, papers: Sequence[Paper], choices: Mapping[str, bool] | None = None) -> list[Feedback]:
        finals, flaws, involved = self._finals(papers), self._flaws(papers), members_involved(papers)
        written = []
        for paper in papers:
            names = NameRemover(self.team, involved[paper.pk], ANONYMOUS, choices or {})
            fixed = [self.criteria[pk].code for pk in self._fixed(paper, finals)]
            text = self._text(paper, flaws[paper.pk], fixed, names)
            unsettled = [criterion.code for pk, criterion in self.criteria.items() if pk not in finals[paper.pk]]
            written.append(Feedback(text, text.count(ANONYMOUS), unsettled, names.doubts, self._labels(paper, finals)))
        return written

    def labels(self, papers: Sequence[Paper]) -> list[dict[str, str]]:
        """Each paper's `Feedback.labels`, without the cost of its text."""
        finals = self._finals(papers)
        return [self._labels(paper, finals) for paper in papers]

    def _finals(self, papers: Sequence[Paper]) -> _Finals:
        versions = [pk for paper in papers for pk in (paper.pk, paper.follows_id) if pk]
        outcomes = access.outcomes(self.member).filter(paper__in=versions, is_verdict=True)
        answered = outcomes.settled() | outcomes.filter(how=Outcome.How.NOT_ASKED)
        finals: _Finals = defaultdict(dict)
        for paper_id, criterion_id, label in answered.values_list("paper", "criterion", "final_label"):
            finals[paper_id][criterion_id] = label
        return finals

    def _labels(self, paper: Paper, finals: _Finals) -> dict[str, str]:
        fixed, own = self._fixed(paper, finals), finals[paper.pk]
        return {str(pk): (label or "not asked") + (" (fixed)" if pk in fixed else "") for pk, label in own.items()}

    def _flaws(self, papers: Sequence[Paper]) -> dict[int, list[Outcome]]:
        """By paper id, with those of high impact first."""
        maybe = access.outcomes(self.member).filter(
            paper__in=papers, final_label__in={label for _, label in self.flaw_labels}
        )
        ordered = maybe.order_by("-criterion__high_impact", "criterion__position")
        flaws = defaultdict(list)
        for outcome in ordered.select_related("first_verdict", "second_verdict"):
            if (outcome.criterion_id, outcome.final_label) in self.flaw_labels:
                outcome.criterion = self.criteria[outcome.criterion_id]
                flaws[outcome.paper_id].append(outcome)
        return flaws

    def _fixed(self, paper: Paper, finals: _Finals) -> list[int]:
        submitted, final = finals[paper.follows_id], finals[paper.pk]
        were_flaws = [pk for pk in self.criteria if (pk, submitted.get(pk)) in self.flaw_labels]
        return [pk for pk in were_flaws if pk in final and (pk, final[pk]) not in self.flaw_labels]

    def _text(self, paper: Paper, flaws: list[Outcome], fixed: list[str], names: NameRemover) -> str:
        survey = self.member.survey
        high = sum(outcome.criterion.high_impact for outcome in flaws)
        found = f"We found {plural(len(flaws), 'point')} to address" if flaws else "We found nothing to address"
        blocks = [
            f"Feedback on “{paper.title}”{' (final version)' if paper.follows_id else ''}",
            f"The paper was read against the checklist “{survey.checklist_name}”. "
            f"{found}{f', {high} of high impact' if high else ''}.",
        ]
        if survey.synthetic:
            blocks.insert(0, "Synthetic data: this paper and its verdicts are made up.")
        if fixed:
            blocks.append(f"Fixed since the submitted version: {listing(fixed)}.")
        blocks += [f"{number}. " + "\n".join(_lines(outcome, names)) for number, outcome in enumerate(flaws, 1)]
        return "\n\n".join(blocks) + "\n"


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
