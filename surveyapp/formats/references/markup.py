"""What digital libraries leave in their exports' text: "&amp;", "<i>E. coli</i>" and "{{}RSA{}}"."""

import html
import re
from html.entities import html5

_ENTITY = re.compile(r"&(?:amp;)*+(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z][a-zA-Z0-9]{1,30};)?")
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]{0,30})(?:\s[^<>]{0,500}?)?(/?)>")
_INLINE = re.compile(
    r"[abiu]|em|strong|su[bp]|inf|scp?|span|italic|bold|underline|monospace|tt|small|font|code|roman|(?:sub|super)script"
    r"|(?:inline-)?formula|tex(?:-math)?|named-content|ext-link|math|m[inos]|mrow|msu[bp]|mtext|(?:jats|mml|ce):[\w-]+"
)
_BLOCK = re.compile(r"(?:jats:)?(?:p|br|div|h[1-6]|li|[ou]l|sec)|jats:title")
_ESCAPED_BRACES = re.compile(r"\{\{\}([^{}]{0,300})\{\}\}")


def unescaped(text: str) -> str:
    """The text with characters in place of its HTML entities, even those that were escaped twice."""
    return _ENTITY.sub(_character, text)


def plain(text: str) -> str:
    """The text without markup. A tag that is never closed stays, as in "The <b> element" or "List<T>"."""
    text = unescaped(text)
    if "<" in text:
        closed = {"br"} | {name.lower() for slash, name, _ in _TAG.findall(text) if slash}
        text = _TAG.sub(lambda tag: _in_place_of(tag, closed), text)
    return _ESCAPED_BRACES.sub(r"\1", text)


def _character(found: re.Match[str]) -> str:
    name = found[1] or ""
    return html.unescape(f"&{name}") if name.startswith("#") or name in html5 else f"&{name}"


def _in_place_of(tag: re.Match[str], closed: set[str]) -> str:
    name = tag[2].lower()
    if name not in closed and not tag[3]:
        return tag[0]
    if _BLOCK.fullmatch(name):
        return " "
    return "" if _INLINE.fullmatch(name) else tag[0]
