"""BibTeX and BibLaTeX. bibtexparser cuts the file into entries and fields; macros and inheritance are resolved here."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

from surveyapp.formats.files import check_records
from surveyapp.formats.references.entries import Entry, LineCounter
from surveyapp.formats.references.fields import entry_from
from surveyapp.formats.references.latex import plain_text
from surveyapp.formats.references.markup import unescaped
from surveyapp.formats.references.names import listed_names
from surveyapp.paper.record import LONGEST

if TYPE_CHECKING:
    from bibtexparser import model

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # its complaints reach people as problems, with lines

START = re.compile(r"^[ \t]*@(?!(?i:comment|string|preamble))[A-Za-z]+[ \t]*[{(]", re.MULTILINE)

_VOLUMES = {"proceedings", "mvproceedings", "collection", "mvcollection", "periodical", "xdata", "set"}
_VENUE_FIELDS = ("booktitle", "journaltitle", "journal", "eventtitle", "school", "institution", "archiveprefix")
_FIELDS = {
    "title": ("title",),
    "authors": ("author",),
    "date": ("year", "date", "earlyaccessdate", "issue_date"),
    "venue": _VENUE_FIELDS,
    "doi": ("doi",),
    "stray_doi": ("note", "howpublished", "ee"),
    "url": ("url", "ee"),
    "abstract": ("abstract",),
    "volume": ("volume",),
    "pages": ("pages",),
    "editors": ("editor",),
    "kind": ("type", "document_type", "@"),  # "@" stands for the entry's own type
}
_KINDS = (
    "article|book|booklet|conference|inbook|incollection|inproceedings|manual|mastersthesis|misc|online|phdthesis"
    "|proceedings|report|techreport|thesis|unpublished|comment|preamble|string"
)
# Unlike "@Override (an annotation)" in an abstract, an entry has a known type, or goes on with a key and a field.
_OPENING = (
    rf"(?:(?i:{_KINDS})[ \t]*(?:\{{|\(\s*+[^\s,=()]*+\s*+[,=])"
    r"|\w++[ \t]*[{(]\s*+[^\s,={}()]*+\s*+,\s*+(?:[\w-]++\s*+=|\})|\w++[ \t]*\{\s*+\w++\s*+=)"
)
_FIRST_ON_LINE = re.compile(rf"^[ \t]*@{_OPENING}", re.MULTILINE)
_AFTER_AN_ENTRY = re.compile(rf"(?<=[}})]),?[ \t]*+@{_OPENING}")
_ANYWHERE = re.compile(rf"@{_OPENING}")
_MERE_AT = re.compile(rf"@(?!{_OPENING})(?=\w*+[ \t]*+[{{(])")
_HIDDEN_AT = "\0"  # which decoded text never has
_KEYLESS = re.compile(r"\A([ \t,]*@(?!(?i:string|comment))[A-Za-z]+[ \t]*\{)(?=\s*\w+\s*=)")
_TRAILING_COMMENT = re.compile(r'(?<=[}"\d],)[ \t]*%[^{}\n]{0,200}$', re.MULTILINE)
_MARK = re.compile(r'\\.|[{}"#]', re.DOTALL)
_NEXT_FIELD = re.compile(r'\s*+,?\s*+[\w-]++\s*+=\s*+[{"\w]')


@dataclass
class _Block:
    line: int
    kind: str = ""
    key: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    unreadable: str = ""


def read(text: str) -> Iterator[Entry]:
    check_records(sum(1 for _ in _ANYWHERE.finditer(text)))
    blocks = _blocks(_prepared(text))
    by_key = {block.key: block for block in blocks if block.key}
    for block in blocks:
        yield Entry(block.line, unreadable=block.unreadable) if block.unreadable else _entry(block, by_key)


def _prepared(text: str) -> str:
    """The same lines without comments, and without what bibtexparser would stumble over."""
    lines, between_fields = [], True
    for line in text.split("\n"):
        content = line.strip()
        if between_fields and content.startswith("%"):
            line = ""
        elif content:
            between_fields = content.endswith((",", "}", ")", '"'))
        lines.append(line)
    text = _TRAILING_COMMENT.sub("", "\n".join(lines))
    return _MERE_AT.sub(_HIDDEN_AT, text).replace("\\\\}", " }").replace("\\\n", "\\ \n")


def _pieces(text: str) -> Iterator[str]:
    """The text, cut before each entry. bibtexparser finds its way after a broken one only at the start of a line."""
    for lines in _cut(text, _FIRST_ON_LINE):
        for piece in _cut(lines, _AFTER_AN_ENTRY):
            is_whole = piece.count("{") == piece.count("}")  # then an entry inside it is a quotation
            yield from [piece] if is_whole else _cut(piece, _ANYWHERE)


def _cut(text: str, before: re.Pattern[str]) -> Iterator[str]:
    cuts = [0, *(found.start() for found in before.finditer(text)), len(text)]
    return (text[start:end] for start, end in pairwise(cuts) if start < end)


def _parsed(text: str) -> Iterator[tuple[int, "model.Block"]]:
    from bibtexparser.entrypoint import parse_string

    lines, position = LineCounter(text), 0
    for piece in _pieces(text):
        first_line = lines.at(position)
        position += len(piece)
        for block in parse_string(_KEYLESS.sub(r"\1,", piece), parse_stack=[]).blocks:
            source = getattr(block, "ignore_error_block", None) or block  # a repeated key or field does no harm
            yield first_line + (source.start_line or 0), source


def _blocks(text: str) -> list[_Block]:
    from bibtexparser import model

    macros: dict[str, str] = {}
    blocks: list[_Block] = []
    for line, source in _parsed(text):
        raw = (source.raw or "").replace(_HIDDEN_AT, "@")
        if isinstance(source, model.String):
            macros[source.key.lower()] = _value(source.value.rstrip(", \n"), macros) or ""
        elif isinstance(source, model.Entry):
            blocks.append(_block(source, line, macros))
        elif isinstance(source, model.ParsingFailedBlock) and START.match(raw):
            blocks.append(_Block(line, unreadable="a brace, quotation mark, comma or = is missing or out of place"))
        elif isinstance(source, model.ImplicitComment):
            if blocks and not blocks[-1].unreadable and _NEXT_FIELD.match(raw):
                blocks[-1].unreadable = f"it has one closing brace too many, near line {line}"
            for offset, content in enumerate(raw.split("\n")):
                if re.match(r"@[A-Za-z]++\b.*,$", content.strip()):
                    blocks.append(_Block(line + offset, unreadable="its opening brace or its first comma is missing"))
    return blocks


def _block(source: "model.Entry", line: int, macros: dict[str, str]) -> _Block:
    block = _Block(line, source.entry_type.lower(), source.key.lower())
    for item in source.fields:
        name = item.key.rpartition("\n")[2].strip().lower()
        value = _value(item.value, macros)
        if value is None:
            block.unreadable = f"a comma or brace is missing or out of place in its {name[:40]} field"
        elif value and name not in block.fields:
            block.fields[name] = value.replace(_HIDDEN_AT, "@")
    return block


def _value(written: str, macros: dict[str, str]) -> str | None:
    """Joins the parts of `"Proc. " # ccs`. None if the value runs on into the next field."""
    parts, start, depth, quoted = [], 0, 0, False
    for mark in _MARK.finditer(written):
        sign = mark[0]
        depth += (sign == "{") - (sign == "}")
        if depth == 0 and sign == '"':
            quoted = not quoted
        if depth or quoted:
            continue
        if sign == "#":
            parts.append(written[start : mark.start()].strip())
            start = mark.end()
        elif sign in '}"' and _NEXT_FIELD.match(written, mark.end()):
            return None
    parts.append(written[start:].strip())
    value = ""
    for part in parts:
        if part[:1] + part[-1:] in ("{}", '""'):
            value += part[1:-1]
        elif re.search(r"\s[\w-]+ *=", part[:200]):
            return None
        elif len(value) < LONGEST["abstract"]:  # macros made of macros can double with every line
            value += macros.get(part.lower(), part)
    return " ".join(value.split()) if len(parts) > 1 or "\n" in value else value


def _entry(block: _Block, by_key: dict[str, _Block]) -> Entry:
    fields = block.fields
    for link in ("crossref", "xdata"):
        if parent := by_key.get(fields.get(link, "").lower()):
            inherited = {name: parent.fields[name] for name in _VENUE_FIELDS if name in parent.fields}
            inherited.setdefault("booktitle", parent.fields.get("title", ""))
            inherited["date"] = parent.fields.get("year") or parent.fields.get("date", "")
            fields = inherited | fields
    if any(name in block.fields for name in _VENUE_FIELDS):
        fields = {name: value for name, value in fields.items() if name in block.fields or name not in _VENUE_FIELDS}
    fields = fields | {"@": block.kind, "title": ": ".join(filter(None, map(fields.get, ("title", "subtitle"))))}
    entry = entry_from(block.line, _FIELDS, lambda name: [_plain(name, fields[name])] if name in fields else [], _names)
    entry.is_volume |= block.kind in _VOLUMES
    if "crossref" in fields and fields["crossref"].lower() not in by_key and not (entry.venue and entry.date):
        entry.warning = f"Its crossref “{fields['crossref'][:80]}” is not in the file, so its year or venue is missing."
    return entry


def _plain(name: str, latex: str) -> str:
    if name == "author":  # its braces say where a name ends
        return latex
    if name == "doi":
        return re.sub(r"[{}]", "", latex)
    if name in _FIELDS["url"]:
        return re.sub(r"\\url|[\\{}]", "", latex).partition(" ")[0]
    return plain_text(latex)


def _names(written: Sequence[str]) -> list[str]:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    return [name for latex in split_multiple_persons_names(written[0]) for name in _named_by(latex)]


def _named_by(latex: str) -> list[str]:
    is_organization = re.fullmatch(r"\{[^{}]*\}", latex)
    return [unescaped(plain_text(latex))] if is_organization else listed_names([plain_text(latex)])
