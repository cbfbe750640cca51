"""Checklists as TOML files."""

import re
import tomllib
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import tomli_w

from surveyapp import paths
from surveyapp.checklist.data import criterion_as_data, format_version_of, scale_as_data, scores_as_data
from surveyapp.checklist.types import DEFAULT_SCALE, FORMAT_2_KEYS, Checklist
from surveyapp.checklist.validation import LineFinder, checklist_from
from surveyapp.errors import BadFile, Problem, Refused
from surveyapp.formats.files import MB, decode

DEFAULT = "benchmarking-flaws"
EMPTY = "empty"
MAX_BYTES = 2 * MB
_MOST_DOTS_IN_KEY = 10
_MOST_TABLES = 50_000  # a dot or bracket opens one; the largest checklist has about 25,000

_TEXT_OR_COMMENT = re.compile(
    "|".join(
        (
            r'"""(?:[^\\"]|\\.|"(?!""))*+"{0,5}',
            r"'{3}(?:[^']|'(?!''))*+'{0,5}",
            r'"(?:[^\\"\n]|\\.)*+"?',
            r"'[^'\n]*+'?",
            r"#[^\n]*",
        )
    ),
    re.DOTALL,
)

# What comes along when a file is copied from a web page or a word processor, and is hard to see.
_PASTED = {
    "\xa0": "Replace the no-break space there by an ordinary one.",
    "“": "Use straight quotes around a text, not curly ones.",
    "`": "Remove the line of backticks.",
}


def built_in_names() -> list[str]:
    names = [path.stem for path in (paths.FIXTURES / "checklists").glob("*.toml")]
    return sorted(names, key=lambda name: (name != DEFAULT, name))


def starting_names() -> list[str]:
    """What a new survey can start from."""
    return [*built_in_names(), EMPTY]


def built_in(name: str = DEFAULT) -> Checklist:
    if name not in starting_names():
        raise Refused(f"There is no built-in checklist “{name}”. Choose from: {', '.join(starting_names())}.")
    if name == EMPTY:
        return Checklist("Our checklist", ())
    return read_checklist((paths.FIXTURES / "checklists" / f"{name}.toml").read_bytes())


def named_or_file(name_or_path: str) -> Checklist:
    """For commands only: this reads any file that the operator can."""
    if name_or_path in starting_names():
        return built_in(name_or_path)
    if not Path(name_or_path).is_file():
        names = ", ".join(starting_names())
        raise Refused(f"“{name_or_path}” is neither a file nor a built-in checklist ({names}).")
    return read_checklist(Path(name_or_path).read_bytes())


def read_checklist_file(file: IO[bytes]) -> Checklist:
    return read_checklist(file.read(MAX_BYTES + 1))


def read_checklist(data: bytes) -> Checklist:
    if len(data) > MAX_BYTES:
        raise BadFile(f"A checklist file can have at most {MAX_BYTES // MB} MB.")
    text = decode(data)
    _check_nesting(text)
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadFile([_syntax_problem(str(error), text.split("\n"))]) from None
    return checklist_from(document, _line_finder(text.split("\n")))


def _check_nesting(text: str) -> None:
    """tomllib needs memory by the square of a key's dots, and about a kilobyte for each table."""
    structure = _TEXT_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    if deep := re.search(rf"(?:\.[\w \t-]*+){{{_MOST_DOTS_IN_KEY + 1}}}", structure):
        line = structure.count("\n", 0, deep.start()) + 1
        message = f"This key has more than {_MOST_DOTS_IN_KEY} dots. If it is a text, put it in straight quotes."
        raise BadFile([Problem(line, message)])
    if sum(map(structure.count, ".[{")) > _MOST_TABLES:
        raise BadFile(f"This file has more than {_MOST_TABLES:,} tables, lists and dotted keys. No checklist has.")


def _syntax_problem(error: str, lines: list[str]) -> Problem:
    if not (place := re.search(r"at line (\d+), column (\d+)", error)):
        return Problem(None, f"This is not valid TOML: {error}.")
    line, column = map(int, place.groups())
    advice = _PASTED.get(lines[line - 1][column - 1 : column], "")
    return Problem(line, f"This is not valid TOML: {error}. {advice}".strip())


def _line_finder(lines: list[str]) -> LineFinder:
    starts = [at for at, line in enumerate(lines) if re.match(r"\s*\[\[\s*criteria\s*]]", line)]
    spans: dict[int | None, tuple[int, int]] = dict(enumerate(pairwise([*starts, len(lines)])))

    def line_of(place: int | None, near: str) -> int:
        start, end = spans.get(place, (0, len(lines)))
        return next((at for at in range(start, end) if near and near in lines[at]), start) + 1

    return line_of


def write_checklist(checklist: Checklist) -> str:
    shared = checklist.usual_scale
    top = {
        "format_version": format_version_of(checklist),
        "name": checklist.name,
        "description": checklist.description,
        "sources": checklist.sources,
        "scale": scale_as_data(shared) if shared != DEFAULT_SCALE else None,
    }
    parts = [tomli_w.dumps({key: value for key, value in top.items() if value})]
    if not checklist.criteria:
        parts.append("criteria = []\n")
    for criterion in checklist.criteria:
        table = criterion_as_data(criterion)
        if criterion.scale == shared:
            del table["scale"]
        used = {key: value for key, value in table.items() if value or key in FORMAT_2_KEYS}
        parts.append("[[criteria]]\n" + "".join(_assignment(key, value) for key, value in used.items()))
    parts += ["[[scores]]\n" + tomli_w.dumps(score) for score in scores_as_data(checklist.scores)]
    return "\n".join(parts).replace("\ufeff", r"\uFEFF")  # bare, it would be dropped as a byte-order mark


def _assignment(key: str, value: Any) -> str:
    """One key of a criterion, with no table header of its own, so that the file stays easy to edit."""
    if key == "asked_if":
        answers = ", ".join(tomli_w.dumps({"is": text}).strip().removeprefix("is = ") for text in value["is"])
        return f"asked_if = {{ {tomli_w.dumps({'code': value['code']}).strip()}, is = [{answers}] }}\n"
    if key in ("when", "adopted"):
        return "".join(f"{key}." + tomli_w.dumps({label: text}) for label, text in value.items())
    if key == "scale":
        rows = (", ".join(tomli_w.dumps({k: v}).strip() for k, v in label.items()) for label in value)
        return "scale = [\n" + "".join(f"    {{ {row} }},\n" for row in rows) + "]\n"
    return tomli_w.dumps({key: value})
