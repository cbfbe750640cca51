import gc
import os
from functools import partial

import pytest
from django.core.handlers.wsgi import WSGIHandler
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from surveyapp.actions.surveys.creating import create_survey
from surveyapp.jobs import outside
from surveyapp.services.client import Client
from surveyapp.services.pace import Pace
from tests import stand_ins
from tests.cast import SMALL_CHECKLIST, Person, add_paper, add_person, add_user
from tests.gate import Gate
from tests.hotcrp_stand_in import HotCrp, listening, without_waiting
from tests.offline import loopback_only

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")
gc.set_threshold(50_000)  # at the default, collecting takes a sixth of the run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything that a test may need, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One story stands for the browser in the quick run."""
    for item in items:
        if item.path.parent.name == "browser" and item.name != "test_22_criteria_take_23_keystrokes":
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def gate(live_server):
    server = live_server.thread.httpd
    server.set_app(Gate(WSGIHandler()))  # without the test server’s own handler of static files
    return server.get_app()


@pytest.fixture(autouse=True)
def _requests_end_with_the_test(request):
    if "live_server" not in request.fixturenames:
        yield
        return
    request.getfixturevalue("transactional_db")  # first, so that it empties the tables last
    with request.getfixturevalue("gate").opened():
        yield


@pytest.fixture
def checklist():
    return SMALL_CHECKLIST


@pytest.fixture
def chair(db, checklist):
    return Person(create_survey(add_user("Chair Person"), "study", checklist, name="A made-up study"))


@pytest.fixture
def survey(chair):
    return chair.survey


@pytest.fixture
def first(survey):
    return add_person(survey, "First Reader")


@pytest.fixture
def second(survey):
    return add_person(survey, "Other Reader")


@pytest.fixture
def third(survey):
    return add_person(survey, "Third Reader")


@pytest.fixture
def observer(survey):
    return add_person(survey, "Quiet Observer", "observer")


@pytest.fixture
def paper(survey, first, second):
    return add_paper(survey, "Guard Pages for Everything", first, second)


@pytest.fixture
def services(settings, monkeypatch):
    """The outside services' stand-ins. `services.clock.sleep` lets a pause pass that one of them asked for."""
    with stand_ins.running() as running:
        for name, url in running.settings.items():
            setattr(settings, name, url)
        settings.FETCH_ALLOW = {"127.0.0.1"}
        running.clock = stand_ins.Clock()
        monkeypatch.setattr(outside, "Client", partial(Client, pace=Pace(running.clock.now, running.clock.sleep)))
        yield running


@pytest.fixture
def site(settings):
    """A made-up HotCRP site on loopback."""
    settings.FETCH_ALLOW = {"127.0.0.1"}
    with listening(HotCrp()) as site, without_waiting(site, allowed_hosts=settings.FETCH_ALLOW, resolve=loopback_only):
        yield site
