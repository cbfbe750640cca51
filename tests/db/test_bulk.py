from django.apps import apps
from django.db.models import CASCADE, PROTECT, SET_NULL

from surveyapp.actions.history import event
from surveyapp.db import bulk
from surveyapp.models import Event, Paper


def test_created_objects_have_the_ids_and_values_of_their_rows(chair, survey, monkeypatch):
    monkeypatch.setattr(bulk, "_ROWS_AT_ONCE", 2)
    papers = [Paper(survey=survey, title=f"100% “{n}”", authors=[f"O'Neil {n}"], year=n or None) for n in range(5)]
    bulk.create(papers)
    stored = Paper.objects.in_bulk()
    assert [(stored[each.pk].title, stored[each.pk].authors, stored[each.pk].year) for each in papers] == [
        (each.title, each.authors, each.year) for each in papers
    ]
    bulk.create([made := event(chair.member, Event.Kind.PAPER_ADDED, "added", paper_id=papers[0].pk)])
    assert Event.objects.get(paper=papers[0]).created_at == made.created_at


def test_deleting_with_dependants_knows_every_relation():
    """A new rule, or a new cascade within one table, needs its callers' attention."""
    keys = [field for model in apps.get_app_config("surveyapp").get_models() for field in model._meta.concrete_fields]
    rules = {key: key.remote_field.on_delete for key in keys if key.is_relation}
    assert set(rules.values()) <= {CASCADE, PROTECT, SET_NULL}
    within = [str(key) for key, rule in rules.items() if rule is CASCADE and key.related_model is key.model]
    assert within == ["surveyapp.Paper.follows"]
