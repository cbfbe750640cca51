"""BibTeX and BibLaTeX. bibtexparser cuts the file into entries and fields; macros and inheritance are resolved here."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bibtexparser import model
from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import split_multiple_persons_names

from surveyapp.formats.files import check_records
from surveyapp.formats.references.entries import Entry, without_markup
from surveyapp.formats.references.latex import plain_text
from surveyapp.formats.references.names import given_first
from surveyapp.paper.record import LONGEST

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # its complaints reach people as problems, with lines

START = re.compile(r"^[ \t]*@(?!(?i:comment|string|preamble))[A-Za-z]+[ \t]*[{(]", re.MULTILINE)

_VOLUMES = {"proceedings", "mvproceedings", "collection", "mvcollection", "periodical", "xdata", "set"}
_VENUE_FIELDS = ("booktitle", "journaltitle", "journal", "eventtitle", "school", "institution", "archiveprefix")
_KEYLESS = re.compile(r"^([ \t]*@(?!(?i:string|comment))[A-Za-z]+[ \t]*\{)(?=\s*\w+\s*=)", re.MULTILINE)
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
    check_records(sum(1 for _ in START.finditer(text)))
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
    return _KEYLESS.sub(r"\1,", text).replace("\\\\}", " }").replace("\\\n", "\\ \n")


def _blocks(text: str) -> list[_Block]:
    parsed = [
        getattr(block, "ignore_error_block", None) or block  # a repeated key or field does no harm
        for block in parse_string(text, parse_stack=[]).blocks
    ]
    macros: dict[str, str] = {}
    blocks: list[_Block] = []
    for source in parsed:
        line, raw = (source.start_line or 0) + 1, source.raw or ""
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
                    blocks.append(_Block(line + offset, unreadable="its opening brace is missing"))
    return blocks


def _block(source: model.Entry, line: int, macros: dict[str, str]) -> _Block:
    block = _Block(line, source.entry_type.lower(), source.key.lower())
    for item in source.fields:
        name = item.key.rpartition("\n")[2].strip().lower()
        value = _value(item.value, macros)
        if value is None:
            block.unreadable = f"a comma or brace is missing or out of place in its {name[:40]} field"
        elif value and name not in block.fields:
            block.fields[name] = value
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
    fields, warning = block.fields, ""
    for link in ("crossref", "xdata"):
        if parent := by_key.get(fields.get(link, "").lower()):
            inherited = {name: parent.fields[name] for name in _VENUE_FIELDS if name in parent.fields}
            inherited.setdefault("booktitle", parent.fields.get("title", ""))
            inherited["date"] = parent.fields.get("year") or parent.fields.get("date", "")
            fields = inherited | fields
    venue = next((source[name] for source in (block.fields, fields) for name in _VENUE_FIELDS if source.get(name)), "")
    date = fields.get("year") or fields.get("date", "")
    if "crossref" in fields and fields["crossref"].lower() not in by_key and not (venue and date):
        warning = f"Its crossref “{fields['crossref'][:80]}” is not in the file, so its year or venue is missing."
    edited_book = block.kind == "book" and "editor" in fields and "author" not in fields
    entry = Entry(
        block.line,
        title=plain_text(": ".join(filter(None, (fields.get("title"), fields.get("subtitle"))))),
        authors=[_name(name) for name in split_multiple_persons_names(fields.get("author", ""))],
        date=plain_text(date),
        venue=plain_text(venue),
        doi=re.sub(r"[{}]", "", fields.get("doi", "")),
        url=re.sub(r"\\url|[\\{}]", "", fields.get("url") or fields.get("ee", "")).partition(" ")[0],
        abstract=plain_text(fields.get("abstract", "")),
        is_volume=block.kind in _VOLUMES or edited_book,
        warning=warning,
    )
    return without_markup(entry)


def _name(latex: str) -> str:
    is_organization = re.fullmatch(r"\{[^{}]*\}", latex)
    return plain_text(latex) if is_organization else given_first(plain_text(latex))
