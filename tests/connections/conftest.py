import pytest

from tests.hotcrp_stand_in import HotCrp, listening, without_waiting
from tests.offline import loopback_only


@pytest.fixture
def site(settings):
    settings.FETCH_ALLOW = {"127.0.0.1"}
    with listening(HotCrp()) as site, without_waiting(site, allowed_hosts=settings.FETCH_ALLOW, resolve=loopback_only):
        yield site
