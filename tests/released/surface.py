"""Describes what the running code offers to programs. `python -m tests.released.surface` prints it, for a release."""

import ast
import inspect
import json
import pkgutil
from importlib import import_module

import django
from django.core.management import get_commands, load_command_class
from django.db.models import Model
from django.urls import URLResolver, get_resolver

PACKAGES = ("access", "actions", "errors", "formats", "models", "queries", "reading", "stats")


def routes(patterns=None, prefix=""):
    """Each route's pattern, with its name."""
    found = {}
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            found |= routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            found[prefix + str(entry.pattern)] = entry.name
    return found


def commands():
    """Each of our commands, with the choices of each argument and flag."""
    found = {}
    for name in sorted(name for name, app in get_commands().items() if app == "surveyapp"):
        arguments = load_command_class("surveyapp", name).create_parser("surveyapp", name)._actions
        found[name] = {
            spelling: {"choices": sorted(map(str, each.choices or ())), "required": each.required}
            for each in arguments
            for spelling in each.option_strings or [each.dest]
        }
    return found


def api_schema():
    from drf_spectacular.generators import SchemaGenerator

    return json.loads(json.dumps(SchemaGenerator().get_schema(public=True)))


def parameters(function):
    """As in a signature, with "=" for a default and without annotations. None for what has no signature."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return None
    plain = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for each in signature.parameters.values()
    ]
    return str(inspect.Signature(plain)).replace("=Ellipsis", "=...")


def members(kind):
    """A class's own public attributes, with the parameters of its methods."""
    if issubclass(kind, Model):
        written = _defined_in(ast.parse(inspect.getsource(kind)).body[0])
    else:
        written = [*vars(kind), *vars(kind).get("__annotations__", ())]
    return {
        name: parameters(getattr(kind, name)) if inspect.isroutine(getattr(kind, name, None)) else None
        for name in written
        if not name.startswith("_") and name != "Meta"
    }


def python_names():
    """ "module:name" or "module:Class.member", with its parameters if it can be called."""
    found = {}
    for module in _modules():
        for name in [*_defined_in(ast.parse(inspect.getsource(module))), *getattr(module, "__all__", ())]:
            if name.startswith("_"):
                continue
            value, key = getattr(module, name), f"{module.__name__}:{name}"
            is_ours = getattr(value, "__module__", None) == module.__name__
            found[key] = parameters(value) if is_ours and callable(value) else None
            if is_ours and inspect.isclass(value):
                found |= {f"{key}.{member}": signature for member, signature in members(value).items()}
    return found


def _modules():
    for name in PACKAGES:
        yield (package := import_module(f"surveyapp.{name}"))
        for each in pkgutil.walk_packages(getattr(package, "__path__", []), f"{package.__name__}."):
            yield import_module(each.name)


def _defined_in(tree):
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
                yield from (node.id for node in ast.walk(target) if isinstance(node, ast.Name))


if __name__ == "__main__":
    django.setup()
    surface = {"routes": routes(), "commands": commands(), "api": api_schema(), "python": python_names()}
    print(json.dumps(surface, indent=1, ensure_ascii=False))
