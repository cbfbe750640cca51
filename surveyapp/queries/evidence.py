"""The evidence finder's pointers and the number checks, for each criterion of a review."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypedDict

from surveyapp.evidence import finder
from surveyapp.evidence.checks.calculator import Check
from surveyapp.evidence.checks.catalogue import CHECKS
from surveyapp.evidence.finder import Pointer, SuiteTable
from surveyapp.models import Criterion, Document, Paper, Pointers, Survey


@dataclass(frozen=True)
class Tools:
    code: str
    checks: list[Check]
    searched: bool = False
    pointers: list[Pointer] = field(default_factory=list)
    looked_for: list[str] = field(default_factory=list)  # only when nothing was found
    suites: list[SuiteTable] = field(default_factory=list)
    notice: str = ""


@dataclass(frozen=True)
class Toolbox:
    tools: list[Tools]
    waiting: bool  # for the finder's job, or for this paper's turn to be searched


class Fixed(TypedDict):
    """One criterion's pointers in one paper, as all its reviewers see them."""

    basis: str
    pointers: list[Pointer]
    learned: bool  # from examples or quotes


def basis(criterion: Criterion) -> str:
    """Fixed pointers last until this changes: with the criterion's meaning or its cues, and with nothing learned."""
    return hashlib.sha256(json.dumps([criterion.revision, criterion.cues]).encode()).hexdigest()


def fixed_for(found: Pointers, criterion: Criterion) -> Fixed | None:
    fixed: Fixed | None = found.fixed.get(str(criterion.pk))
    return fixed if fixed and fixed["basis"] == basis(criterion) else None


def searched(paper: Paper, criteria: Iterable[Criterion]) -> Pointers | None:
    """None until the finder's job has read the paper's PDF with today's cues."""
    return Pointers.objects.filter(document__paper=paper, cues_digest=digest(cues_of(criteria))).first()


def cues_of(criteria: Iterable[Criterion]) -> dict[str, list[str]]:
    return {criterion.code: criterion.cues for criterion in criteria if criterion.cues}


def digest(cues_by_code: dict[str, list[str]]) -> str:
    return hashlib.sha256(json.dumps([finder.VERSION, cues_by_code], sort_keys=True).encode()).hexdigest()


def toolbox(survey: Survey, paper: Paper, *, has_had_its_turn: bool = True) -> Toolbox:
    """Each criterion's pointers and checks. They are the same for everyone, and owe nothing to unrevealed work."""
    criteria = list(Criterion.objects.active().filter(survey=survey))
    searching = survey.evidence_finder and Document.objects.filter(paper=paper).exists()
    found = searched(paper, criteria) if searching and has_had_its_turn else None

    def tools(criterion: Criterion) -> Tools:
        checks = [CHECKS[name] for name in criterion.checks if name in CHECKS]
        if not searching:
            return Tools(criterion.code, checks)
        if found is None:
            return Tools(criterion.code, checks, notice="Looking for passages…")
        if found.error or not found.content["has_text"]:
            return Tools(criterion.code, checks, notice=found.error or finder.NO_TEXT)
        fixed, suites = fixed_for(found, criterion), found.content["suites"]
        pointers = fixed["pointers"] if fixed else found.content["criteria"].get(criterion.code, [])
        return Tools(
            criterion.code,
            checks,
            searched=True,
            pointers=pointers,
            looked_for=[] if pointers else finder.looked_for(criterion.cues),
            suites=[finder.by_language(suite) for suite in suites if finder.is_about_suites(criterion.cues)],
        )

    return Toolbox([tools(criterion) for criterion in criteria], waiting=searching and found is None)
