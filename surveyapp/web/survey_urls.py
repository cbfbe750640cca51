"""The pages of one survey. Each module lists its own routes."""

from django.urls import include, path

MODULES = [
    # Django tries them in this order, so those that reviewers ask for all the time come first.
    "reviews",
    "papers.documents",
    "evidence",
    "outcomes.reconciling",
    "assignments",
    "checklists.calibrations",
    "checklists.criteria",
    "checklists.editing",
    "committees",
    "connections",
    "eligibility",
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
    "papers.bulk",
    "papers.duplicates",
    "papers.listing",
    "papers.retrieval",
    "results",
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
