"""Made-up survey data for tests that need no database."""

import csv
import json
from functools import cache
from pathlib import Path

import numpy as np

from surveyapp import paths
from surveyapp.checklist.types import CriterionSpec
from surveyapp.formats.checklist_toml import built_in
from surveyapp.stats.data import NO_LABEL, PaperFacts, SurveyData

REFERENCE = json.loads((Path(__file__).parent / "demo-report.json").read_text())
PLACES = {"c": 0, "f": 1, "u": 2, "n": 3, ".": NO_LABEL}


def survey_of(*papers, criteria=None):
    """Each paper is `(labels, facts)`. Labels are "final" or "first second final", a letter for each criterion."""
    seats = [text.split() if " " in text else ["." * len(text), "." * len(text), text] for text, _ in papers]
    criteria = criteria or [CriterionSpec(f"C{at}", f"Flaw {at}") for at in range(1, len(seats[0][0]) + 1)]
    labels = np.array([[[PLACES[letter] for letter in text] for text in paper] for paper in seats], dtype=np.int16)
    facts = tuple(PaperFacts(**{"id": at, "year": 2015, **facts}) for at, (_, facts) in enumerate(papers, 1))
    return SurveyData(tuple(criteria), facts, *labels.reshape(len(papers), 3, len(criteria)).transpose(1, 0, 2))


def random_survey(papers, criteria, years=2, seed=1):
    rng = np.random.default_rng(seed)
    specs = [
        CriterionSpec(
            f"C{at}", f"Made-up flaw number {at}", f"Group {at % 3}", high_impact=at % 3 == 0, fix_first=at < 2
        )
        for at in range(criteria)
    ]
    first = rng.choice(4, (papers, criteria), p=[0.55, 0.25, 0.05, 0.15]).astype(np.int16)
    second = np.where(rng.random(first.shape) < 0.1, rng.choice(4, first.shape), first).astype(np.int16)
    facts = [PaperFacts(at, f"Paper {at}", 2000 + at % years, f"Venue {at % years}") for at in range(papers)]
    return SurveyData(tuple(specs), tuple(facts), first, second, first.copy())


@cache
def demo_survey():
    return read_survey(paths.FIXTURES / "demo" / "demo-ratings.csv", built_in().criteria)


def read_survey(path, criteria):
    papers = {}
    with open(path, encoding="utf-8") as file:
        for row in csv.DictReader(file):
            places = [
                [label.label for label in each.scale].index(row[each.code]) if row[each.code] else None
                for each in criteria
            ]
            papers.setdefault((row["title"], int(row["year"]), row["venue"]), []).append(places)
    for rows in papers.values():
        rows[2:] = [
            [
                first if final is None else final
                for first, final in zip(rows[0], rows[2 if rows[2:] else 0], strict=True)
            ]
        ]
    facts = tuple(PaperFacts(at, *key) for at, key in enumerate(papers))
    return SurveyData(criteria, facts, *np.array(list(papers.values()), dtype=np.int16).transpose(1, 0, 2))


def mismatches(expected, found, path="report"):
    """Where `found` departs from `expected`, which has six digits and may have fewer keys."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return [m for key in expected for m in mismatches(expected[key], found.get(key, "absent"), f"{path}.{key}")]
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return [
            m for at, pair in enumerate(zip(expected, found, strict=True)) for m in mismatches(*pair, f"{path}[{at}]")
        ]
    close = isinstance(expected, float) and isinstance(found, float) and np.isclose(found, expected, 1e-5, 1e-15)
    return [] if close or expected == found else [f"{path}: expected {expected}, found {found}"]
