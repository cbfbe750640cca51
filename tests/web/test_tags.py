import pytest
from django.contrib.humanize.templatetags import humanize

from surveyapp.web.tags import intcomma


@pytest.mark.parametrize("value", [0, 999, 1_000, -1_234_567, 1234.5, "", "12345", None])
def test_numbers_are_grouped_as_django_does(value):
    assert intcomma(value) == humanize.intcomma(value)
