"""Taking members' names out of text for authors. A whole name is sure; a single word is a guess for the chair."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from surveyapp.models import Event, Membership, Paper, Review
from surveyapp.models.team import trace
from surveyapp.paper.matching import fold

_CONTEXT = 50  # characters shown on each side of a doubtful word
_WORD = r"[^\W_]+"
_PARTICLES = {"al", "bin", "da", "de", "del", "der", "den", "di", "du", "el", "jr", "la", "le", "van", "von"}
# Names that in lower case are more likely the word. They only decide which answer is offered first.
_ALSO_WORDS = re.compile(
    "an|art|best|bill|black|can|case|chair|cross|day|do|first|good|green|he|king|little|long|low|man|mark|max|may|min"
    "|other|page|power|price|read|reader|real|review|reviewer|second|short|small|so|strong|test|third|to|white|will|young"
)
_AFTER_ARTICLE = re.compile(r"(?i)\b(?:an?|the|each|every|per) $")
_BEFORE_NUMBER_OR_CITATION = re.compile(r"[ \xa0~]?\d|[ \xa0~]et al\b|[ \xa0~]?\[\d")


@dataclass(frozen=True)
class Doubt:
    """One place where a word may be a member's name."""

    key: str
    code: str  # of the criterion whose reason holds it
    before: str
    word: str
    after: str
    is_name: bool  # the chair's answer, or else the guess


class TeamNames:
    """How everybody who ever belonged to a survey is named and addressed."""

    def __init__(self, survey_id: int) -> None:
        whole: set[str] = set()
        self.traces_by_member: dict[int, set[str]] = {}  # of the words of their names, earlier ones too
        members = Membership.objects.filter(survey_id=survey_id, is_operator=False)
        fields = ("name", "user__name", "email", "user__email")
        for pk, is_neutral, earlier, *written in members.values_list("pk", "account_deleted", "traces", *fields):
            texts = [] if is_neutral else [text for text in written if text]
            whole |= {text for text in texts if "@" in text or " " in text}
            self.traces_by_member[pk] = {*earlier, *map(trace, words_of(texts))}
        self.traces = set[str]().union(*self.traces_by_member.values())
        names = "|".join(r"\s+".join(map(re.escape, text.split())) for text in sorted(whole, key=len, reverse=True))
        self.pattern = re.compile(
            rf"(?i)(?P<whole>(?<!\w)@?(?:{names or '(?!)'})(?!\w))|(?P<handle>(?<!\w)@\w+(?:[.-]\w+)*)|{_WORD}"
        )


def members_involved(papers: Sequence[Paper]) -> dict[int, set[int]]:
    """Paper id -> the members who reviewed it or took part in a dispute on it."""
    reviewers = Review.objects.filter(paper__in=papers).values_list("paper", "reviewer")
    discussants = Event.objects.filter(paper__in=papers, outcome__isnull=False).values_list("paper", "actor")
    involved: dict[int, set[int]] = {paper.pk: set() for paper in papers}
    for paper_id, member_id in (*reviewers, *discussants):
        involved[paper_id].add(member_id)
    return involved


class NameRemover:
    """For the reasons given on one paper. It gathers the `doubts` of the texts that pass through it."""

    def __init__(self, team: TeamNames, involved: Iterable[int], stand_in: str, choices: Mapping[str, bool]) -> None:
        self.team, self.stand_in, self.choices = team, stand_in, choices
        self.doubts: list[Doubt] = []
        self._of_involved = {known for pk in involved for known in team.traces_by_member.get(pk, ())}

    def without_names(self, text: str, code: str) -> str:
        return self.team.pattern.sub(lambda found: self.stand_in if self._is_name(found, code) else found[0], text)

    def _is_name(self, found: re.Match[str], code: str) -> bool:
        if found["whole"]:
            return True
        if found["handle"]:
            is_known = not self.team.traces.isdisjoint(map(trace, words_of([found[0][1:]])))
            return is_known or self._ask(found, code, guess=True)
        word = fold(found[0])
        if (known := trace(word)) not in self.team.traces:
            return False
        before, after = found.string[: found.start()], found.string[found.end() :]
        is_ordinary = found[0].islower() and (_ALSO_WORDS.fullmatch(word) or _AFTER_ARTICLE.search(before[-8:]))
        guess = known in self._of_involved and not is_ordinary and not _BEFORE_NUMBER_OR_CITATION.match(after)
        return self._ask(found, code, guess=guess)

    def _ask(self, found: re.Match[str], code: str, *, guess: bool) -> bool:
        """The key follows the text, so an answer never passes to another word when a reason changes."""
        text, (start, end) = found.string, found.span()
        key = hashlib.sha256(f"{code}\n{start}\n{text}".encode()).hexdigest()[:8]
        before = ("…" if start > _CONTEXT else "") + text[max(0, start - _CONTEXT) : start]
        after = text[end : end + _CONTEXT] + ("…" if end + _CONTEXT < len(text) else "")
        self.doubts.append(Doubt(key, code, before, found[0], after, self.choices.get(key, guess)))
        return self.doubts[-1].is_name


def words_of(names_and_addresses: Iterable[str]) -> set[str]:
    """An address counts up to its @. Initials and particles tell nobody apart."""
    words = {word for text in names_and_addresses for word in re.findall(_WORD, fold(text.partition("@")[0]))}
    return {word for word in words - _PARTICLES if len(word) > 1 and not word.isdigit()}
