"""What happened: to one paper, and in the whole survey."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_GET

from surveyapp import access
from surveyapp.queries.outcomes import display
from surveyapp.queries.outcomes.authors import seat_authors
from surveyapp.queries.outcomes.roles import paper_role, sentences
from surveyapp.queries.reviews.drafts import answered_counts
from surveyapp.queries.reviews.pending import READING_LOAD
from surveyapp.web.pages import page, paged


@require_GET
def paper(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    me = paper_role(member, access.paper_or_404(member, paper_id))
    judged = access.judged_papers(member).filter(pk=paper_id).exists()
    answered = answered_counts(me.seated, open_only=True) if member.is_chair else {}
    summaries = display.summaries(me) if judged else []
    authors = seat_authors(me)[: me.paper.seats] if summaries else ()
    mine = access.own_reviews(member).filter(READING_LOAD | Q(calibration__isnull=False), paper=me.paper)
    others = access.papers(member).order_by("pk")
    return page(
        request,
        member,
        "surveys/history/paper.html",
        paper=me.paper,
        judged=judged,
        versions=others.filter(Q(follow_up=me.paper) | Q(follows=me.paper)),
        merged=others.filter(Q(merged_into=me.paper) | Q(pk=me.paper.merged_into_id)),
        seats=[(review, me.name_of(review.reviewer), answered.get(review.pk, 0)) for review in me.known_seated],
        state=me.known_state,
        seats_hidden=me.seats_are_hidden,
        own_reviews=mine.order_by("pk"),
        summaries=[(row, [seat.exception(row.id) for seat in authors]) for row in summaries],
        authors=authors,
        earlier=display.earlier(me) if judged else [],
        history=display.history(me) if judged else [],
    )


@require_GET
def survey_history(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    rows = paged(request, access.events(member).select_related("actor", "subject", "paper").order_by("-pk"), 100)
    return page(request, member, "surveys/history/survey.html", rows=rows, lines=sentences(member, list(rows)))


urlpatterns = [path("papers/<int:paper_id>/", paper, name="paper"), path("history/", survey_history, name="history")]
