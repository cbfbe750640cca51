"""Builds a survey of made-up candidates, inside an instance. One in fifty repeats a title in another year."""

import random
from string import ascii_lowercase

from benchmarks.inside import settle_database
from surveyapp.models import Paper, Survey
from surveyapp.paper.matching import title_key
from tests.processes.inside import seed

WORDS, REPEAT_EVERY = 20_000, 50


def build(papers):
    built, draw = seed(papers=1), random.Random(1)
    words = ["".join(draw.choices(ascii_lowercase, k=draw.randint(4, 11))) for _ in range(WORDS)]
    survey, candidates = Survey.objects.get(), []
    for number in range(papers - 1):
        if number % REPEAT_EVERY != 1:
            title = " ".join(draw.choices(words, k=draw.randint(5, 12))).capitalize()
            authors = [" ".join(draw.choices(words, k=2)).title() for _ in range(draw.randint(1, 6))]
        candidates.append(
            Paper(
                survey=survey,
                status=Paper.Status.CANDIDATE,
                title=title,
                title_key=title_key(title),
                authors=authors,
                year=2014 + number % 12,
                venue=f"Made-up Venue {draw.randrange(40) + 1}",
                abstract=" ".join(draw.choices(words, k=150)),
            )
        )
    Paper.objects.bulk_create(candidates, 500)
    settle_database()
    return built
