"""Reads numbers as they come out of a PDF. What could mean two things gets a question, never a guess."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import log10
from statistics import mode

from surveyapp.errors import Refused

LARGEST = 1e30


class Unclear(Refused):
    """A question about one field. Each answer is a label and what the field would then hold."""

    def __init__(self, message: str, field: str = "", answers: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__(message)
        self.field = field
        self.answers = list(answers)


@dataclass(frozen=True)
class Quantity:
    value: float
    unit: str  # as written, but "×" for every way to write a factor; empty if there is none
    rounding: float  # half of the last digit written

    def __str__(self) -> str:
        decimals = max(0, -round(log10(2 * self.rounding)))
        return f"{self.value:.{decimals}f}{'' if self.unit in ('', '%', '×') else ' '}{self.unit}"


_SECONDS = {
    name: seconds
    for names, seconds in [
        ("ns nanosecond nanoseconds", 1e-9),
        ("μs us usec microsecond microseconds", 1e-6),
        ("ms msec millisecond milliseconds", 1e-3),
        ("s sec secs second seconds", 1),
        ("min mins minute minutes", 60),
        ("h hr hrs hour hours", 3600),
    ]
    for name in names.split()
}
_MULTIPLES = {"k": 1e3, "K": 1e3, "thousand": 1e3, "M": 1e6, "million": 1e6, "billion": 1e9}
_PREFIXES = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40}
_PREFIXED = re.compile(r"([KMGT]i(?=B)|[kKMG](?=bps|bit|b/s|Hz|ops|pps|req)|)(.*)")
_RATE = re.compile(r"(?i).*/(s|sec|second|min)|[kmgt]?(bps|pps|rps|qps|tps|fps|ops|iops|flops)|tpmc?")
_COST = re.compile(r"[kKMGT]?i?B|bytes|cycles|[mk]?[JW]|\w*s/op")

_DIGITS = r"(?>\d+(?:[.,]\d+)*|\.\d+)"
_QUANTITY = re.compile(
    rf"(?<![\w.])(?P<bound>[<>≤≥] ?)?(?P<number>(?:(?<![%×])[-+])?{_DIGITS}(?:[eE][-+]?\d{{1,3}})?)"
    rf"(?: ?(?P<multiple>{'|'.join(_MULTIPLES)})\b)?(?:(?P<gap> ?)(?P<unit>%|×|[^\W\d_]+(?:/\w+)?\b(?![.-]\w)))?(?!\w)"
)
_YEAR = r"(?:19[89]|20[0-3])\d"
_NAME_WITH_YEAR = re.compile(rf"\b([A-Z][A-Za-z]+) ({_YEAR})(?=:? +[-−+]?\d)")
_NOISE = re.compile(rf"\[\d[\d, -]*\]|\(? ?(?:±|\+/-) ?{_DIGITS}(?: ?%(?= ?\)))?\)?|\b\d{{3}}\.[A-Za-z]\w*")


def numbers(text: str) -> list[Quantity]:
    """Every number in a row or a column. Names such as bzip2 and 429.mcf, citations and ± spreads are passed over."""
    return _scan(text, alone=False)


def column(text: str) -> list[Quantity]:
    """A series of numbers. Selecting in a PDF takes whole rows, so a table gets a question about its columns."""
    if named := _NAME_WITH_YEAR.search(text):
        readings = [("It is part of the name", r"\1_\2"), ("It is a result", r"\1: \2")]
        raise Unclear(
            f"Is {named[2]} in “{named[0]}” part of the name, or a result?",
            answers=[(label, _NAME_WITH_YEAR.sub(spelling, text)) for label, spelling in readings],
        )
    everything = numbers(text)
    rows = [row for line in text.splitlines() if (row := numbers(line))]
    if len(rows) < 2 or (width := mode(map(len, reversed(rows)))) < 2:
        return everything
    whole = [row for row in rows if len(row) == width]
    answers = [
        (f"{cells[0]}, … {cells[-1]}", "  ".join(map(str, cells)))
        for cells in zip(*whole, strict=True)
        if len(whole) > 1
    ]
    question = "This looks like a table. Which column is meant?"
    if answers and len(whole) < len(rows):
        question += f" Only {len(whole)} of its {len(rows)} lines with numbers have all {width} columns."
    raise Unclear(question, answers=[*answers[:12], ("Every number", "  ".join(map(str, everything)))])


def number(text: str) -> Quantity:
    found = _scan(text, alone=True)
    if not found:
        raise Unclear("Which number goes here?" if not text.strip() else f"“{text.strip()[:40]}” holds no number.")
    if len(found) > 1:
        answers = [(str(quantity), str(quantity)) for quantity in found[:4]]
        raise Unclear("This holds several numbers. Which one is meant?", answers=answers)
    return found[0]


def count(text: str) -> int:
    # A count has no decimals, so here a comma before three digits can only group thousands.
    return _whole(number(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)))


def count_rows(text: str) -> list[tuple[str, list[int]]]:
    """Named rows of counts: `Name: 1 2 3` on each line, or groups such as `1/2/3` anywhere."""
    rows: list[tuple[str, list[int]]] = []
    doubtful = []
    for line in text.splitlines():
        if groups := re.findall(r"(.*?)(?<![\d,.])(\d[\d,.]*(?: ?/ ?[\d,.]*\d)+)", line):
            for name, group in groups:
                rows.append((re.sub(r"^[ ,;]*(and )?", "", name).strip(" :\t"), [count(n) for n in group.split("/")]))
        elif line.strip():
            name, end, cells = line.rpartition(":")
            if not end and re.match(r"[^\t]*[^\W\d_][^\t]*\t", line):  # a first cell with a letter
                name, end, cells = line.partition("\t")
            if counts := [_whole(quantity) for quantity in numbers(cells)]:
                name = (name if end else re.split(r"(?<!\w)\d", cells)[0]).strip(" (\t")
                if not end and len(counts) > 2 and (name or re.fullmatch(_YEAR, str(counts[0]))):
                    doubtful.append(len(rows))
                rows.append((name, counts))
    if doubtful:
        raise _name_or_count(rows, doubtful)
    return rows


def _name_or_count(rows: list[tuple[str, list[int]]], doubtful: list[int]) -> Unclear:
    """The question about rows such as `Windows 2000 10 20`, in which nothing marks where the name ends."""
    widest = max(len(rows[place][1]) for place in doubtful)
    places = [place for place in doubtful if len(rows[place][1]) == widest]
    renamed = [
        (f"{name} {counts[0]}".strip(), counts[1:]) if place in places else (name, counts)
        for place, (name, counts) in enumerate(rows)
    ]
    answers = [
        (label, "\n".join(f"{name}: {' '.join(map(str, counts))}" for name, counts in reading))
        for label, reading in (("It is part of the name", renamed), ("It is a count", rows))
    ]
    name, first = renamed[places[0]][0], rows[places[0]][1][0]
    return Unclear(f"Is {first} in “{name}” part of the name, or a count? A colon ends a name.", answers=answers)


def in_one_unit(quantities: Sequence[Quantity]) -> tuple[list[float], str]:
    """The values in the unit of the first. MB and GB are not converted, since papers mean either 1000 or 1024."""
    base, scale = _base(quantities[0].unit)
    values = []
    for quantity in quantities:
        its_base, its_scale = _base(quantity.unit)
        if its_base != base:
            raise Unclear(f"Are {quantities[0]} and {quantity} in the same unit? Give all the same unit, or none.")
        values.append(quantity.value * its_scale / scale)
    return values, quantities[0].unit


def higher_is_better(unit: str) -> bool | None:
    """None if the unit does not tell."""
    if unit in _SECONDS or _COST.fullmatch(unit):
        return False
    return True if _RATE.fullmatch(unit) else None


def _base(unit: str) -> tuple[str, float]:
    if unit in _SECONDS:
        return "s", _SECONDS[unit]
    prefix, rest = _PREFIXED.findall(unit)[0]
    return rest, _PREFIXES[prefix]


def _whole(quantity: Quantity) -> int:
    if quantity.unit == "%" or quantity.value < 0 or not quantity.value.is_integer():
        raise Unclear(f"How many cases is {quantity}? This check needs counts.")
    return int(quantity.value)


def _tidy(text: str) -> str:
    if power := re.search(r"10 ?(\^|[⁰¹²³⁴-⁹⁻])|\d ?[×x·] ?10(?![\d.,]| ?[%×x])[−-]\d", text):
        raise Unclear(f"“{power[0]}” looks like a power of ten. Can you write it like 1.5e6?")
    text = re.sub(r"(?<=\d)[\u2009\u202f'’](?=\d{3}\b)", "", text)
    text = re.sub("[⁰¹²³⁴-⁹*†‡]", " ", text)  # footnote marks
    text = re.sub("[−–—]", "-", unicodedata.normalize("NFKC", text))
    text = re.sub(r"(?i) ?\bper ?cent\b", "%", text)
    return re.sub(r" per (?=\w)", "/", re.sub("[ \t]+", " ", text))


def _scan(text: str, *, alone: bool) -> list[Quantity]:
    tidy = _NOISE.sub(" ", _tidy(text)).replace("  ", " ")
    if span := re.search(rf"(?<![\w.]){_DIGITS}[%×x]?-{_DIGITS}", tidy):
        raise Unclear(f"“{span[0]}” looks like a range. Which single value is meant?")
    if dash := re.search(r"(?<!\S)- \d[\d.]*", tidy):
        raise Unclear(f"Is the dash in “{dash[0]}” a minus sign or an empty cell? Join it to the number, or remove it.")
    tidy = re.sub(r"\b[^\W\d]\w*(?:-\d[\w.]*)+", "_", tidy)  # names such as i7-4870
    matches = list(_QUANTITY.finditer(tidy))
    if unread := re.search(r"(?<![\w.])\d\S{0,20}", _QUANTITY.sub(" ", tidy)):
        raise Unclear(f"Is “{unread[0]}” a number or a name? Put a space after a number, and leave a name out.")
    # Where one number shows that the point marks decimals and the comma thousands, all are read that way.
    english = any(re.fullmatch(r"[-+]?\d{1,3}(,\d{3})+\.\d+", match["number"]) for match in matches)
    return [_quantity(match, text, alone=alone, english=english) for match in matches]


def _quantity(match: re.Match[str], text: str, *, alone: bool, english: bool) -> Quantity:
    written, unit = match["number"], match["unit"] or ""
    if match["bound"]:
        raise Unclear(f"“{match[0].strip()}” is a bound. Which value should stand for it?")
    grouped = re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", written)
    if grouped and (english or (alone and written.count(",") > 1)):
        written = written.replace(",", "")
    if "," in written:
        answers = [("It groups thousands", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))] if grouped else []
        if re.fullmatch(r"[-+]?\d+,\d+", written):
            answers.append(("It is a decimal mark", re.sub(r"(?<=\d),(?=\d)", ".", text)))
        if not alone:
            answers.append(("It separates numbers", re.sub(r"(?<=\d),(?=\d)", ", ", text)))
        raise Unclear(f"What does the comma in “{written}” mean?", answers=answers)
    if written.count(".") > 1:
        raise Unclear(f"Which number is “{written}”? It has more than one point.")
    if unit in ("x", "X", "times"):
        unit = "×"
    # In a list, a word after a number may be the name of the next row.
    if match["gap"] and not alone and unit not in ("%", "×") and higher_is_better(unit) is None:
        unit = ""
    exact, multiple = Decimal(written), _MULTIPLES.get(match["multiple"], 1)
    if exact and not 1 / LARGEST < exact.copy_abs() < LARGEST:
        raise Unclear(f"Is “{written[:20]}” right? It is too large or too small to be a measurement.")
    last_digit = max(-40, min(int(exact.as_tuple().exponent), 30))
    return Quantity(float(exact) * multiple, unit, 0.5 * 10.0**last_digit * multiple)
