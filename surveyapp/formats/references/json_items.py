"""The items of a JSON file, decoded one by one, so that a broken one costs no other."""

import json
import re
from collections.abc import Iterator
from typing import Any

from surveyapp.errors import BadFile, Problem
from surveyapp.formats.references.entries import LineCounter

_WRAPPED_LIST = re.compile(r'"(?:items|references|results|data|docs|papers|records|hit)"\s*:\s*\[(?=\s*[{\]])')
_BARE_LIST = re.compile(r"[\s,\]]*\[")
_GAP = re.compile(r"[\s,]*")
_ITEM = re.compile(r'[^:\s\[]\s*+(\{\s*"[^"]{0,100}")')  # after a colon or a bracket, an object is part of an item
_OPENING = re.compile(r'\{\s*"[^"]{0,100}"')
_LONGEST_ITEM = 1_000_000
_MOST_BROKEN = 100  # Python counts lines from the start of the file for each error


def items(text: str) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Each item's line, and the item or why it cannot be read. Pages of an answer may be joined end to end."""
    decoder, lines, broken = json.JSONDecoder(strict=False), LineCounter(text), 0
    opening, next_list = _BARE_LIST.match(text), _BARE_LIST.match
    if not opening and (wrapped := _WRAPPED_LIST.search(text)) and '"title"' not in text[: wrapped.start()]:
        opening, next_list = wrapped, _WRAPPED_LIST.search
    position = opening.end() if opening else 0
    while (gap := _GAP.match(text, position)) and (start := gap.end()) < len(text):
        if text[start] == "]":
            following = next_list(text, start)
            position = following.end() if following else len(text)
            continue
        line = lines.at(start)
        try:
            item, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            fault = f"{error.msg}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else "too complex"
            broken += 1
            if broken > _MOST_BROKEN:
                raise BadFile([Problem(line, f"The JSON is broken ({fault}). Export the file again.")]) from None
            position = _next_item(text, start)
            yield line, f"its JSON is broken ({fault})"
        else:
            yield line, item if isinstance(item, dict) else "it is not an object"


def _next_item(text: str, start: int) -> int:
    """Where the item after a broken one starts: at the next object outside its lists, or else one that opens alike."""
    opening = _OPENING.match(text, start)
    alike, depth, counted = None, 0, start
    for found in _ITEM.finditer(text, start):
        at = found.start(1)
        depth += text.count("[", counted, at) - text.count("]", counted, at)
        counted = at
        if depth == 0:
            return at
        if alike is None and opening and found[1] == opening[0]:
            alike = at
        if at - start > _LONGEST_ITEM:
            return alike or at
    return alike or len(text)
