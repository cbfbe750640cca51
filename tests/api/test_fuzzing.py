"""schemathesis on every operation. For a longer run, set FUZZ_EXAMPLES."""

import os

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from surveyapp.actions.accounts import tokens
from tests.blinding.walk import undone
from tests.blinding.world import build
from tests.cast import run_jobs

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def application(db):
    """As Django's own test client does, keep the connection that holds the test's transaction."""
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


@pytest.mark.slow
def test_no_request_gets_a_server_error_or_an_answer_outside_the_schema(application):
    world = build()
    run_jobs()
    secrets = {role: tokens.create(world.people[role].user, "Fuzzing") for role in ("chair", "author")}
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application)
    arguments, succeeded, failures = world.arguments_for("chair"), set(), []

    def fuzz(operation):
        # Made-up ids would stop nearly every request at 404, so the path holds real ones.
        names = [parameter.name for parameter in operation.path_parameters]
        paths = st.fixed_dictionaries({name: st.sampled_from(arguments[name]) for name in names})
        modes = schemathesis.GenerationMode
        cases = operation.as_strategy(modes.POSITIVE) | operation.as_strategy(modes.NEGATIVE)
        secret = secrets["author" if "/reviews/" in operation.path or "/outcomes/" in operation.path else "chair"]

        @settings(
            max_examples=int(os.environ.get("FUZZ_EXAMPLES", 5)),
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(cases, paths)
        def send(case, path):
            case.path_parameters = path
            with undone():
                response = case.call(headers={"Authorization": f"Bearer {secret}"})
            if response.status_code < 300:
                succeeded.add(operation.label)
            case.validate_response(response, checks=CHECKS)

        send()

    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in operations:
        try:
            fuzz(operation)
        except (Exception, FailureGroup) as failure:
            failures.append(f"{operation.label}: {failure!r} {getattr(failure, '__notes__', [])}")
    assert not failures, "\n\n".join(failures)
    assert len(succeeded) > len(operations) / 2
