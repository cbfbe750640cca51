"""Describes what the running code offers to programs. `python -m tests.released.surface` prints it, for a release.

The file of 1.0.0 also lists its Python names. Later ones are internal, unless the manual shows them.
"""

import json

import django
from django.core.management import get_commands, load_command_class
from django.urls import URLResolver, get_resolver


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


if __name__ == "__main__":
    django.setup()
    print(json.dumps({"routes": routes(), "commands": commands(), "api": api_schema()}, indent=1, ensure_ascii=False))
