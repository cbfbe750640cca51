import pytest

from tests.hotcrp_stand_in import HotCrp, in_memory


@pytest.fixture(autouse=True)
def _hotcrp_site():
    """The site of the world's edition A 2015, for the jobs that run during a walk."""
    site = HotCrp()
    site.add(7, title="Unrevealed", conflicts=["the.author@example.org"], decision="Accepted")
    for number in range(1, 10, 2):
        site.add(10 + number, title=f"Finished {number}")
    with in_memory(site):
        yield
