"""Assignment: automatic with its preview, for ticked papers, and for one paper; and handing a paper back."""

from collections import Counter

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions import assignments, second_readings
from surveyapp.actions.team import conflicts
from surveyapp.errors import Refused, Stale
from surveyapp.models import Membership, Outcome, Paper, Review
from surveyapp.queries import assignments as assignment_queries
from surveyapp.queries import second_readings as second_reading_queries
from surveyapp.queries import team as team_queries
from surveyapp.queries.outcomes.roles import paper_role
from surveyapp.queries.reviews.drafts import answered_counts
from surveyapp.text import plural
from surveyapp.web.forms import chosen_member, ids, number, required_member
from surveyapp.web.pages import page, paged, preview_page


@require_http_methods(["GET", "POST"])
def assign(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    if request.method != "POST":
        return _preview(request, member)
    try:
        plan = assignments.assign_automatically(member, fingerprint=request.POST.get("fingerprint"))
    except Stale as stale:
        return _preview(request, member, stale)
    _report(request, plan)
    return redirect("assign" if plan.unstaffed else "overview", slug)


def _preview(request: HttpRequest, member: Membership, stale: Stale | None = None) -> HttpResponse:
    plan = assignment_queries.plan(member)
    team = team_queries.team(member).in_bulk()
    now, new = assignment_queries.loads(access.papers(member)), Counter(seat.reviewer_id for seat in plan.seats)
    rows = paged(request, list(dict.fromkeys([*plan.unstaffed, *(seat.paper_id for seat in plan.seats)])))
    titles = dict(access.papers(member).filter(pk__in=list(rows)).values_list("pk", "title"))
    names: dict[int, list[str]] = {pk: [] for pk in titles}
    for seat in plan.seats:
        if seat.paper_id in names:
            names[seat.paper_id].append(team[seat.reviewer_id].name)
    return preview_page(
        request,
        member,
        "assignments/assign.html",
        stale,
        plan=plan,
        rows=rows,
        papers=[(pk, titles[pk], names[pk], plan.unstaffed.get(pk)) for pk in rows if pk in titles],
        loads=[(person, now[pk], new[pk]) for pk, person in team.items() if person.takes_reviews or now[pk]],
        has_papers=bool(rows) or access.papers(member).filter(status=Paper.Status.INCLUDED).exists(),
        left_out=access.left_out_count(member),
    )


def _report(request: HttpRequest, plan: assignment_queries.Plan) -> None:
    if seats := len(plan.seats):
        messages.success(
            request, f"Filled {seats:,} seat{pluralize(seats)} on {plan.papers:,} paper{pluralize(plan.papers)}."
        )
    elif not plan.unstaffed:
        messages.info(request, "No paper needed a reviewer.")


@require_POST
def selected(request: HttpRequest, slug: str) -> HttpResponse:
    """Takes the papers ticked in a list, asks what to do with them, and does it."""
    member = access.chair_or_404(request.user, slug)
    papers = access.papers(member).filter(pk__in=ids(request.POST.getlist("paper"))).order_by("pk")
    titles = dict(papers.values_list("pk", "title"))
    if not titles:
        raise Refused("Tick at least one paper first.")
    match request.POST.get("step"):
        case "fill":
            _report(request, plan := assignments.assign_automatically(member, titles))
            if vacant := len(plan.unstaffed):
                messages.warning(
                    request, f"{vacant:,} paper{pluralize(vacant)} still {pluralize(vacant, 'has,have')} a vacant seat."
                )
        case "assign":
            tally = assignments.assign_many(member, titles, required_member(request, member, "person"))
            messages.add_message(request, messages.WARNING if tally.skipped else messages.SUCCESS, str(tally))
        case "unassign":
            freed = assignments.unassign_many(member, titles, chosen_member(request, member, "person"))
            messages.success(request, f"Freed {freed:,} seat{pluralize(freed)}. Final papers keep their reviewers.")
        case "conflict":
            added = conflicts.add_many(member, required_member(request, member, "person"), titles)
            messages.success(request, f"Recorded {added:,} conflict{pluralize(added)}.")
        case _:
            waiting = Review.objects.seated().filter(
                paper__in=titles, paper__awaits_verdicts=True, submitted_at__isnull=False
            )
            context = {"titles": titles, "others": list(team_queries.team(member)), "submitted": waiting.count()}
            return page(request, member, "assignments/selected.html", **context)
    return redirect("papers", slug)


@require_http_methods(["GET", "POST"])
def paper_seats(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    paper = access.paper_or_404(member, paper_id)
    if request.method == "POST":
        _change_seat(request, member, paper)
        return redirect("paper-seats", slug, paper_id)
    me, rules = paper_role(member, paper), assignment_queries.Seating(member, Paper.objects.filter(pk=paper_id))
    team, loads = list(team_queries.team(member)), rules.loads
    answered = answered_counts(me.seated, open_only=True)
    seats = []
    for seat in Review.SEATS:
        review = next((review for review in me.seated if review.seat == seat), None)
        options = [(person, loads[person.pk], rules.obstacle(paper_id, seat, person.pk)) for person in team]
        options.sort(key=lambda option: (bool(option[2]), not option[0].takes_reviews, option[1]))
        answers = answered.get(review.pk, 0) if review else 0
        seats.append((seat, review, answers, _question(paper, review, answers) if review else "", options))
    return page(
        request,
        member,
        "assignments/seats.html",
        paper=paper,
        seats=seats,
        second_obstacle=second_reading_queries.obstacle(paper),
        can_call_off=second_reading_queries.can_be_called_off(paper),
        final_labels=Outcome.objects.current().settled().filter(paper=paper).count(),
        earlier=[review for review in me.reviews if review.ended_at],
        conflicts=access.conflicts(member)
        .filter(access.on_versions_of(paper_id))
        .select_related("member")
        .order_by("pk"),
        others=[person for person in team if person.pk not in rules.conflicted[paper_id]],
        editable=paper.status == Paper.Status.INCLUDED and not member.survey.closed_at,
    )


def _question(paper: Paper, review: Review, answers: int) -> str:
    """What a chair confirms before a reviewer loses a seat."""
    question = f"Take {review.reviewer} off this paper?"
    if review.awaits_second_reading:
        return f"{question} Their verdicts will count only if you call off the second reading."
    if paper.awaits_verdicts and answers:
        work = "submitted review" if review.submitted_at else "draft"
        question += f" Their {work}, with {plural(answers, 'answer')}, stops counting. It is kept for their return."
    return f"{question} Their revealed verdicts stand." if paper.revealed else question


def _change_seat(request: HttpRequest, member: Membership, paper: Paper) -> None:
    if request.POST.get("review"):
        review = access.one_or_404(paper.reviews.all(), pk=number(request, "review"))
        successor = None if "vacate" in request.POST else required_member(request, member, "person")
        assignments.replace(member, review, successor, seen_as_draft="draft" in request.POST)
        messages.success(request, f"{successor} has the seat now." if successor else "The seat is vacant.")
    else:
        review = assignments.assign(member, paper, required_member(request, member, "person"), number(request, "seat"))
        messages.success(request, f"{review.reviewer} has the seat now.")


@require_POST
def fresh_review(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    assignments.order_fresh_review(member, access.paper_or_404(member, paper_id), request.POST.get("reason", ""))
    messages.success(request, "The paper starts again. Fill its vacant seats.")
    return redirect("paper-seats", slug, paper_id)


@require_POST
def add_second_reviewer(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    paper = access.paper_or_404(member, paper_id)
    review = second_readings.add(member, paper, required_member(request, member, "person"))
    messages.success(request, f"{review.reviewer} has the second seat now.")
    return redirect("paper-seats", slug, paper_id)


@require_POST
def call_off_second_reading(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    second_readings.call_off(member, access.paper_or_404(member, paper_id))
    messages.success(request, "The paper has one seat again.")
    return redirect("paper-seats", slug, paper_id)


@require_POST
def hand_back(request: HttpRequest, slug: str, review_id: int) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    assignments.hand_back(member, access.own_review_or_404(member, review_id), request.POST.get("reason", ""))
    messages.success(request, "You handed the paper back. The chairs will find another reviewer.")
    return redirect("work", slug)


urlpatterns = [
    path("team/assign/", assign, name="assign"),
    path("papers/assign/", selected, name="assign-selected"),
    path("papers/<int:paper_id>/seats/", paper_seats, name="paper-seats"),
    path("papers/<int:paper_id>/fresh-review/", fresh_review, name="fresh-review"),
    path("papers/<int:paper_id>/second-reviewer/", add_second_reviewer, name="second-reviewer"),
    path("papers/<int:paper_id>/second-reviewer/call-off/", call_off_second_reading, name="second-reading-call-off"),
    path("reviews/<int:review_id>/hand-back/", hand_back, name="hand-back"),
]
