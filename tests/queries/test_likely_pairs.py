"""The Duplicates page keeps its search, and still lists what a new search would."""

import pytest

from surveyapp.actions.papers import duplicates, editing
from surveyapp.actions.surveys import lifecycle
from surveyapp.actions.team import conflicts
from surveyapp.models import Paper
from surveyapp.queries import kept_files
from surveyapp.queries.papers import likely_pairs as module
from tests.cast import add_paper, add_person

FUZZING, PAGES = "Fast Fuzzing of Kernel Drivers", "Guard Pages for Everything Else"


@pytest.fixture
def searches(monkeypatch):
    """How many papers each search of the whole survey had."""
    sizes, search = [], module.likely_duplicates

    def counting(records):
        sizes.extend([len(records)] if len(records) > 2 else [])
        return search(records)

    monkeypatch.setattr(module, "likely_duplicates", counting)
    return sizes


@pytest.fixture
def ids(survey):
    """Three papers with one title, and two with another."""
    titles = [FUZZING, FUZZING, FUZZING, PAGES, PAGES]
    return [add_paper(survey, title, year=2011 + at).pk for at, title in enumerate(titles)]


def listed(person, ids):
    return [(ids.index(pair.first_id), ids.index(pair.second_id)) for pair in module.likely_pairs(person.member)]


def test_viewing_again_and_deciding_need_no_new_search(chair, ids, searches):
    assert FUZZING in chair.get("duplicates").text
    assert listed(chair, ids) == [(0, 1), (0, 2), (1, 2), (3, 4)]
    chair.post("duplicates-decide", first=ids[3], second=ids[4])
    assert listed(chair, ids) == [(0, 1), (0, 2), (1, 2)]
    chair.post("duplicates-decide", first=ids[0], second=ids[1], keep="second")
    assert listed(chair, ids) == [(1, 2)]
    chair.post("duplicates-decide", first=ids[1], second=ids[2], keep="second")
    assert "No two papers look alike" in chair.get("duplicates").text
    assert searches == [5]


def test_a_merged_paper_is_compared_as_it_is_now(chair, survey, ids):
    listed(chair, ids)
    duplicates.merge(chair.member, ids[3], ids[0])  # the title about fuzzing goes
    kept = module.likely_pairs(chair.member)
    assert listed(chair, ids) == [(1, 2), (3, 4)]
    kept_files.forget(survey.pk)
    assert module.likely_pairs(chair.member) == kept


def test_the_list_follows_edits_additions_deletions_and_exclusions(chair, survey, ids):
    listed(chair, ids)
    editing.edit_paper(chair.member, ids[0], {"title": PAGES}, version=1)
    assert listed(chair, ids) == [(0, 3), (0, 4), (1, 2), (3, 4)]
    editing.delete_papers(chair.member, Paper.objects.filter(pk=ids[3]))
    ids.append(add_paper(survey, FUZZING, year=2020).pk)
    assert listed(chair, ids) == [(0, 4), (1, 2), (1, 5), (2, 5)]
    Paper.objects.filter(pk__in=ids[1:3]).update(status=Paper.Status.EXCLUDED)
    assert listed(chair, ids) == [(0, 4), (1, 5), (2, 5)]


def test_a_conflict_binds_a_kept_search(chair, survey, ids):
    other = add_person(survey, "Other Chair", "chair")
    assert listed(other, ids) == [(0, 1), (0, 2), (1, 2), (3, 4)]
    conflicts.declare(other.member, Paper.objects.get(pk=ids[0]))
    conflicts.declare(chair.member, Paper.objects.get(pk=ids[1]))
    assert listed(other, ids) == [(1, 2), (3, 4)]
    assert listed(chair, ids) == [(0, 2), (3, 4)]


def test_deleting_a_survey_deletes_what_was_kept(chair, ids, settings, tmp_path, django_capture_on_commit_callbacks):
    settings.DATA_DIR = tmp_path
    listed(chair, ids)
    assert len(list(tmp_path.glob("results-cache/*"))) == 1
    with django_capture_on_commit_callbacks(execute=True):
        lifecycle.delete(chair.member, "study")
    assert not list(tmp_path.glob("results-cache/*"))
