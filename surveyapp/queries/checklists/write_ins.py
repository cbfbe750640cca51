"""What reviewers wrote in beside a criterion's options, on the revealed papers that a chair may see."""

from collections import Counter
from typing import NamedTuple

from surveyapp import access
from surveyapp.models import Criterion, Membership


class WriteIn(NamedTuple):
    text: str
    papers: int


def write_ins(member: Membership, criterion: Criterion) -> list[WriteIn]:
    """Those that are not yet an option, the most frequent first. Spellings that differ only in case are one."""
    outcomes = access.result_outcomes(member, [criterion]).asked().order_by("pk")
    papers, spelling = Counter[str](), dict[str, str]()
    for labels in outcomes.values_list("final_label", "first_label", "second_label"):
        written = [text for text in map(criterion.answers.write_in, labels) if text]
        papers.update({text.casefold() for text in written})
        for text in written:
            spelling.setdefault(text.casefold(), text)
    found = [WriteIn(spelling[key], count) for key, count in papers.items() if key not in criterion.adopted]
    return sorted(found, key=lambda each: (-each.papers, each.text.casefold()))
