"""Finding a chair's keywords in a title or an abstract."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Piece(NamedTuple):
    text: str
    is_keyword: bool


def pieces(text: str, keywords: Iterable[str]) -> list[Piece]:
    """The whole text, cut around its keywords: whole words in any case, where a final `*` stands for any ending."""
    patterns = [_pattern(keyword) for keyword in sorted(keywords, key=len, reverse=True) if keyword.strip("*- ")]
    if not patterns:
        return [Piece(text, False)]
    parts = re.split(rf"(?<!\w)({'|'.join(patterns)})(?!\w)", text, flags=re.IGNORECASE)
    return [Piece(part, at % 2 == 1) for at, part in enumerate(parts) if part]


def _pattern(keyword: str) -> str:
    """Papers write "side channel" with a space or a hyphen."""
    words = keyword.rstrip("*").replace("-", " ").split()
    return r"[\s\-‐–]+".join(map(re.escape, words)) + (r"\w*" if keyword.endswith("*") else "")
