"""Reading the controls of templates/reviews/answers/."""

from django.http import QueryDict

from surveyapp.models import Criterion


def posted_answer(data: QueryDict, key: str, criterion: Criterion, before: str = "") -> str:
    """Not yet parsed. `before` is the answer that the controls showed."""
    return criterion.answers.from_form(data.getlist(f"label-{key}"), data.get(f"typed-{key}", ""), before)
