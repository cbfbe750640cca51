"""What importing a ratings file would do, for its page. A job works that out where a request would take long."""

from django.db import transaction
from django.db.models import QuerySet

from surveyapp import access
from surveyapp.db.locks import lock_job
from surveyapp.errors import BadFile, Problem
from surveyapp.formats.ratings.mapping import RatingsMapping
from surveyapp.formats.ratings.rows import Ratings
from surveyapp.imports.ratings import importing
from surveyapp.imports.ratings.importing import RatingsFile
from surveyapp.imports.ratings.reading import PaperFound
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import FoundPapers, RatingsPreview, RatingsPreviewParams
from surveyapp.models import Job, Membership

KIND = "preview-ratings"
QUICK = 1_000  # rows of the file and papers of the survey, together
_MOST_PAPERS = 300  # in each list


def is_quick(member: Membership, ratings: Ratings) -> bool:
    return bool(ratings.problems) or len(ratings.ratings) + member.survey.papers.count() <= QUICK


def preview(member: Membership, file: RatingsFile, ratings: Ratings) -> RatingsPreview:
    try:
        plan, reading = importing.plan_import(member, file, ratings)
    except BadFile as refusal:
        return _refused(refusal)
    return RatingsPreview(
        totals=plan.foreseen(),
        warnings=plan.warnings,
        reviewers=[reviewer._asdict() for reviewer in reading.reviewers],
        adds_members=bool(plan.new_members),
        added=_listed(reading.added),
        joined=_listed(reading.joined),
    )


@transaction.atomic
def start(held: Job, mapping: RatingsMapping) -> Job:
    """It takes the place of the upload's earlier preview, whether that is finished or not."""
    lock_job(held)
    _previews(held).delete()
    return jobs.start(held.member, KIND, RatingsPreviewParams(upload=held.pk, mapping=mapping.to_json()))


def latest(held: Job) -> Job:
    return access.one_or_404(_previews(held))


def found_problems(held: Job, mapping: RatingsMapping) -> bool:
    """Whether a job has previewed just this mapping, and found that it cannot be imported."""
    job = _previews(held).first()
    return bool(job and job.params["mapping"] == mapping.to_json() and "problems" in job.result)


def work(job: Job) -> None:
    params: RatingsPreviewParams = job.params
    jobs.progress(job, 5, "Reading the file")
    held = access.one_or_404(access.jobs(job.member), pk=params["upload"])
    file = RatingsFile(job.member, importing.uploaded(held))
    ratings = file.read(RatingsMapping.from_json(params["mapping"]))
    jobs.progress(job, 25, "Comparing it with the survey")
    result = preview(job.member, file, ratings)
    with jobs.finishing(job):
        job.result = result


def _previews(held: Job) -> QuerySet[Job]:
    return access.jobs(held.member).filter(kind=KIND, params__upload=held.pk)


def _refused(refusal: BadFile) -> RatingsPreview:
    """One unknown label may stand on a thousand lines; the first is enough. The command's options are left out."""
    first_lines: dict[str, int | None] = {}
    for problem in refusal.problems:
        first_lines.setdefault(problem.message, problem.line)
    shown = [str(Problem(line, message)) for message, line in first_lines.items()][: BadFile.SHOWN]
    return RatingsPreview(problems=shown, has_more_problems=len(refusal.problems) > len(shown))


def _listed(papers: list[PaperFound]) -> FoundPapers:
    first = [
        {
            "description": paper.description,
            "other_titles": paper.other_titles,
            "look_alikes": list(paper.look_alikes),
            "lines": paper.lines,
        }
        for paper in papers[:_MOST_PAPERS]
    ]
    return FoundPapers(count=len(papers), first=first)
