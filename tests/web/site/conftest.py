import pytest

from surveyapp.actions.surveys.creating import create_survey
from tests.cast import SMALL_CHECKLIST, Person, add_user


@pytest.fixture
def manager(db):
    """The first account, whose own survey is another."""
    return Person(create_survey(add_user("Site Manager"), "elsewhere", SMALL_CHECKLIST))


@pytest.fixture
def chair(manager, chair):
    return chair
