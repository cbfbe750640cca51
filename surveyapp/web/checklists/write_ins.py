"""A criterion's write-ins, and turning them into an option."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_http_methods

from surveyapp import access
from surveyapp.actions.checklists import write_ins as actions
from surveyapp.checklist import edits
from surveyapp.db.locks import require_version
from surveyapp.queries.checklists.current import checklist_of
from surveyapp.queries.checklists.gates import gate_effects
from surveyapp.queries.checklists.write_ins import write_ins
from surveyapp.web.forms import number, refusals_on, submitted
from surveyapp.web.pages import page


class OptionForm(forms.Form):
    option = forms.CharField(
        label="Count them as",
        required=False,
        help_text="A new option, or one that is there. Left empty, the first ticked write-in becomes the option. "
        "Check the spelling: Undo keeps a new option, and removing it asks for a recheck.",
        widget=forms.TextInput({"list": "options", "autocomplete": "off"}),
    )


@require_http_methods(["GET", "POST"])
def show(request: HttpRequest, slug: str, criterion_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    criterion = access.one_or_404(access.criteria(member).active(), pk=criterion_id)
    form, effects = OptionForm(**submitted(request)), []
    ticked, released = request.POST.getlist("write_in"), request.POST.get("release", "")
    if form.is_valid():
        with refusals_on(form):
            require_version(criterion.version, number(request, "version"), criterion.code)
            if released:
                edit = actions.releasing(criterion, released)
            else:
                edit = actions.adopting(member, criterion, ticked, form.cleaned_data["option"])
            after = edits.with_criterion(
                checklist_of(member.survey), criterion.code, edits.edited(criterion.spec(), edit)
            )
            if "confirmed" in request.POST or not (effects := gate_effects(member, after)):
                actions.regroup(member, criterion, edit, version=criterion.version)
                messages.success(request, f"{criterion} is saved. Every answer stays as it was written.")
                return redirect("criterion-write-ins", slug, criterion_id)
    return page(
        request,
        member,
        "checklists/write_ins.html",
        criterion=criterion,
        form=form,
        write_ins=write_ins(member, criterion),
        adopted=sorted(criterion.adopted.items()),
        ticked=ticked,
        released=released,
        effects=effects,
        left_out=access.left_out_count(member),
    )


urlpatterns = [path("checklist/criteria/<int:criterion_id>/write-ins/", show, name="criterion-write-ins")]
