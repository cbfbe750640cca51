"""What a site manager sees. Nothing here reads what a paper is, a verdict, or a job's error, files or parameters."""

from typing import Any

from django.db.models import Count, OuterRef, Q, QuerySet, Sum

from surveyapp.db.expressions import count_of
from surveyapp.models import Document, Job, Membership, Paper, SiteEvent, Survey, User
from surveyapp.text import listing

SHOWN_ACCOUNTS = {
    "": ("All accounts", Q()),
    "managers": ("Site managers", Q(manages_site=True)),
    "chosen": ("Chosen to create surveys", Q(chosen_to_create=True)),
    "disabled": ("Disabled", Q(is_active=False)),
}
ACCOUNT_ORDERS = ("name", "-surveys")
SURVEY_ORDERS = ("name", "-paper_count", "-team_size", "-created_at")


def managers() -> QuerySet[User]:
    return User.objects.filter(manages_site=True, is_active=True).order_by("pk")


def who_manages() -> str:
    """For commands to print, since the first account gets the right without anybody having named it."""
    named = [f"{each.name} <{each.email}>" for each in managers()]
    if not named:
        return "Nobody manages the site. Name somebody with `surveyapp site_manager ADDRESS`."
    return f"The site is managed by {listing(named)}. `surveyapp site_manager` changes that."


def accounts(search: str = "", show: str = "", order: str = "") -> QuerySet[User]:
    _, shown = SHOWN_ACCOUNTS.get(show, SHOWN_ACCOUNTS[""])
    found = User.objects.filter(shown, Q(name__icontains=search) | Q(email__icontains=search))
    surveys = count_of(Membership.objects.team().filter(user=OuterRef("pk")))
    return found.annotate(surveys=surveys).order_by(order if order in ACCOUNT_ORDERS else "name", "pk")


def surveys(search: str = "", order: str = "") -> QuerySet[Survey]:
    found = Survey.objects.filter(Q(name__icontains=search) | Q(slug__icontains=search))
    return found.annotate(
        paper_count=count_of(Paper.objects.filter(survey=OuterRef("pk"))),
        team_size=count_of(Membership.objects.team().filter(survey=OuterRef("pk"))),
    ).order_by(order if order in SURVEY_ORDERS else "name", "pk")


def pdf_bytes(surveys: list[Survey]) -> dict[int, int]:
    sizes = Document.objects.filter(paper__survey__in=surveys).values_list("paper__survey").annotate(Sum("size"))
    return dict(sizes)


def chairless_surveys() -> QuerySet[Survey]:
    """Those that had a chair who joined, and in which none can sign in now."""
    return _surveys_with_chairs().filter(joined__gt=0, able=0)


def surveys_chaired_alone(account: User) -> QuerySet[Survey]:
    """Those that disabling the account would leave without a chair."""
    chaired = Membership.objects.team().filter(user=account, user__is_active=True, role=Membership.Role.CHAIR)
    return _surveys_with_chairs().filter(pk__in=chaired.values("survey"), able=1)


def _surveys_with_chairs() -> QuerySet[Any]:
    chair = Q(members__role=Membership.Role.CHAIR, members__removed_at=None, members__user__isnull=False)
    able = chair & Q(members__user__is_active=True)
    counted = Survey.objects.annotate(joined=Count("members", filter=chair), able=Count("members", filter=able))
    return counted.order_by("name")


def failed_jobs() -> QuerySet[Job, Any]:
    failed = Job.objects.filter(state=Job.State.FAILED).order_by("-finished_at", "-pk")
    whose = ("member__name", "member__is_operator", "member__survey__name")
    shown: QuerySet[Job, Any] = failed.values("kind", "cause", "attempts", "finished_at", *whose)
    return shown


def events(account: User | None = None) -> QuerySet[SiteEvent]:
    """Newest first: all, or those about one account."""
    rows = account.site_events.all() if account else SiteEvent.objects.all()
    return rows.select_related("actor", "account").order_by("-pk")
