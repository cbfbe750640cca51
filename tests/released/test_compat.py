import ast
from importlib import import_module
from pathlib import Path
from unittest import mock

import pytest

import surveyapp
from surveyapp.actions.papers import editing
from surveyapp.compat.table import MOVED
from surveyapp.jobs import rows as jobs


def test_an_old_path_gives_the_very_same_objects():
    old_papers, old_jobs = import_module("surveyapp.actions.papers"), import_module("surveyapp.actions.jobs")
    assert (old_papers.add_paper, old_jobs.start) == (editing.add_paper, jobs.start)
    assert {"add_paper", "tell"} <= set(old_papers.__all__)
    with pytest.raises(AttributeError, match="no_such_name"):
        old_papers.no_such_name  # noqa: B018


def test_patching_through_an_old_path_takes_effect():
    before = jobs.MAX_ATTEMPTS
    with mock.patch("surveyapp.actions.jobs.MAX_ATTEMPTS", before + 1):
        assert before + 1 == jobs.MAX_ATTEMPTS
    assert before == jobs.MAX_ATTEMPTS


def test_every_row_of_the_table_leads_somewhere():
    for old in MOVED:
        module, _, name = old.partition(":")
        assert dir(found := import_module(f"surveyapp.{module}"))
        assert not name or hasattr(found, name.partition(".")[0]), old


def test_no_test_or_benchmark_uses_an_old_path():
    """mypy holds the source to the same."""
    root = Path(surveyapp.__file__).parents[1]
    for path in (*root.glob("tests/**/*.py"), *root.glob("benchmarks/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("surveyapp"):
                module = import_module(node.module)
                for name in (each.name for each in node.names if each.name != "*"):
                    is_file = Path(node.module.replace(".", "/"), name).with_suffix(".py")
                    is_here = (root / is_file).exists() or (root / is_file.with_suffix("") / "__init__.py").exists()
                    assert is_here or name in vars(module), f"{path}: {node.module}.{name}"
