"""Text that people wrote, made fit to store, and the grammar of our own messages."""

import re
import unicodedata
from collections.abc import Sequence

_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff]"
)


def storable(text: str) -> str:
    """Drop what no database takes, and a PDF's clipboard can hold: NUL and lone surrogates."""
    return text.replace("\0", "").replace("\r\n", "\n").encode(errors="replace").decode()


def tidy(text: str) -> str:
    """The text on one line, without control characters."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listing(items: Sequence[str]) -> str:
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} and {items[-1]}"
