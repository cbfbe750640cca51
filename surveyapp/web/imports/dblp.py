"""From a venue and a year to DBLP's table of contents, which the person downloads and imports."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_GET

from surveyapp import access
from surveyapp.paper.record import YEARS
from surveyapp.services.dblp import Contents
from surveyapp.web.forms import refusals_on
from surveyapp.web.pages import page


class VenueForm(forms.Form):
    venue = forms.CharField(
        max_length=300,
        help_text="A conference’s short name, such as CCS or OSDI. For a journal’s volume, paste its address at DBLP.",
    )
    year = forms.IntegerField(required=False, min_value=YEARS[0], max_value=YEARS[-1])
    page = forms.IntegerField(required=False, min_value=1, max_value=100, widget=forms.HiddenInput)


@require_GET
def contents(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    form = VenueForm(request.GET if "venue" in request.GET else None)
    links = {}
    if form.is_valid():
        with refusals_on(form):
            found = Contents.of(form.cleaned_data["venue"], form.cleaned_data["year"])
            number = form.cleaned_data["page"] or 1
            links = {"contents": found, "number": number, "download": found.download(number)}
    return page(request, member, "imports/references/dblp.html", form=form, **links)


urlpatterns = [path("papers/import/dblp/", contents, name="papers-dblp")]
