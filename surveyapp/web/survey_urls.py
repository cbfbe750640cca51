"""The pages of one survey. Each module lists its own routes."""

from django.urls import include, path

MODULES = [
    "assignments",
    "checklists.calibrations",
    "checklists.criteria",
    "checklists.editing",
    "committees",
    "connections",
    "eligibility",
    "evidence",
    "exports",
    "flow",
    "imports.dblp",
    "imports.pdfs",
    "imports.ratings",
    "imports.references",
    "imports.submissions",
    "jobs",
    "lookups",
    "outcomes.disputes",
    "outcomes.reconciling",
    "papers.documents",
    "papers.bulk",
    "papers.duplicates",
    "papers.listing",
    "papers.retrieval",
    "results",
    "reviews",
    "screening",
    "surveys.history",
    "surveys.overview",
    "surveys.settings",
    "surveys.work",
    "team.conflicts",
    "team.members",
    "votes",
]

urlpatterns = [path("", include(f"surveyapp.web.{module}")) for module in MODULES]
