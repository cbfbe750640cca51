"""Starts long work, inside an instance that has the realistic survey."""

from django.core.files.base import ContentFile

from benchmarks import realistic
from benchmarks.frame import CRITERIA
from surveyapp import access
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.imports.pdfs import importing as pdfs
from surveyapp.imports.ratings import importing as ratings
from surveyapp.models import User


def start_import(papers):
    """Ratings of papers that the survey does not have yet. Returns the job's id."""
    chair = access.member_or_404(_chair(), realistic.SLUG)
    return ratings.start(chair, realistic.ratings_csv(papers, CRITERIA, realistic.FEWEST_REVIEWERS, seed=2)).pk


def add_survey(slug, papers):
    """With ratings, to be deleted."""
    chair = create_survey(_chair(), slug, realistic.checklist(CRITERIA), synthetic=True)
    ratings.import_ratings(chair, realistic.ratings_csv(papers, CRITERIA, realistic.FEWEST_REVIEWERS, seed=3))


def start_pdfs(count, jobs):
    """Uploads to another survey, so many times over. Returns the jobs' ids."""
    chair = create_survey(_chair(), "other", realistic.checklist(CRITERIA), synthetic=True)
    files = (
        [ContentFile(realistic.pdf(f"{job}-{number}"), name=f"{number}.pdf") for number in range(count)]
        for job in range(jobs)
    )
    return [pdfs.start(chair, upload).pk for upload in files]


def _chair():
    return User.objects.get(email=f"chair@{realistic.SLUG}.example.org")
