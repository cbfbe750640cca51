"""A program written against a release keeps working. `files/*-surface.json` holds what each release offered."""

import inspect
import json
from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps

from surveyapp.celery import app
from tests.released import surface

RELEASES = sorted(Path(__file__).with_name("files").glob("*-surface.json"))
WORDING = ("description", "summary", "title", "examples", "x-spec-enum-id")


@pytest.fixture(params=RELEASES, ids=lambda path: path.name.partition("-")[0])
def released(request):
    return json.loads(request.param.read_text(encoding="utf-8"))


def test_every_route_stays_under_its_name(released):
    now = surface.routes()
    assert {pattern: now.get(pattern, "gone") for pattern in released["routes"]} == released["routes"]


def test_every_command_takes_what_it_took_and_asks_for_no_more(released):
    now = surface.commands()
    for command, arguments in released["commands"].items():
        for name, then in arguments.items():
            choices = now[command][name]["choices"]
            assert not choices or set(choices) >= set(then["choices"]), f"{command} {name}"
        required = {name for name, argument in now[command].items() if argument["required"]}
        assert required <= {name for name, argument in arguments.items() if argument["required"]}, command


def lost(then, now, path=""):
    """The places where a schema no longer says what it said. It may say more."""
    if isinstance(then, dict) and isinstance(now, dict):
        kept = [key for key in then if key not in WORDING or path.endswith("/properties")]
        return [place for key in kept for place in lost(then[key], now.get(key), f"{path}/{key}")]
    if isinstance(then, list) and isinstance(now, list):
        return [f"{path}/{item}" for item in then if all(lost(item, other) for other in now)]
    return [] if then == now else [path]


def test_the_api_keeps_its_operations_and_fields(released):
    now = surface.api_schema()
    assert lost(released["api"], now) == []
    for name, then in released["api"]["components"]["schemas"].items():
        if name.endswith("Request"):
            assert now["components"]["schemas"][name].get("required") == then.get("required"), name


def test_a_lost_field_or_choice_is_noticed():
    then = {"properties": {"title": {"enum": ["a", "b"]}}, "description": "Any"}
    assert lost(then, {"properties": {"title": {"enum": ["b", "c", "a"]}, "more": {}}}) == []
    assert lost(then, {"properties": {"title": {"enum": ["a"]}}}) == ["/properties/title/enum/b"]
    assert lost(then, {"properties": {}}) == ["/properties/title"]


def still_takes(function, released_parameters):
    """Whether the shortest and the longest call of then, by position and by name, still bind."""
    then = inspect.signature(eval(f"lambda {released_parameters[1:-1]}: None")).parameters.values()
    now = inspect.signature(function)
    placed = [each.name for each in then if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    named = [each for each in then if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    unnamed = [each.name for each in then if each.kind == each.POSITIONAL_ONLY]
    try:
        now.bind(*unnamed, **{each.name: None for each in named})
        now.bind(*unnamed, **{each.name: None for each in named if each.default is each.empty})
    except TypeError:
        return False
    return list(now.parameters)[: len(placed)] == placed


def test_a_changed_signature_is_noticed():
    assert still_takes(lambda a, b=1, c=2, *, d, e=3: None, "(a, b=..., *, d)")
    for changed in (lambda a, b: None, lambda b=1, a=1: None, lambda a, c=1: None, lambda a, b=1, *, new: None):
        assert not still_takes(changed, "(a, b=...)")


def is_kept(key, parameters):
    module, _, path = key.partition(":")
    name, _, member = path.partition(".")
    try:
        value = getattr(import_module(module), name)
    except (ImportError, AttributeError):
        return False
    if member and not hasattr(value, member):  # a field without a default is no attribute of its class
        return any(member in vars(base).get("__annotations__", ()) for base in value.__mro__)
    return parameters is None or still_takes(getattr(value, member) if member else value, parameters)


def test_every_python_name_of_1_0_imports_and_takes_its_parameters():
    names = json.loads(RELEASES[0].read_text(encoding="utf-8"))["python"]
    assert [key for key, parameters in names.items() if not is_kept(key, parameters)] == []


def test_the_app_and_its_tasks_keep_their_names():
    app.loader.import_default_modules()
    assert {"surveyapp.run_job", "surveyapp.run_routine"} <= app.tasks.keys()
    assert apps.get_model("surveyapp.Verdict")._meta.db_table == "surveyapp_verdict"
