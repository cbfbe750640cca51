"""LaTeX in a bibliography field, as plain text.

Fields are seldom valid LaTeX: they hold bare %, & and $, and macros of their own. So the text is never parsed as a
whole, and pylatexenc is asked about one accent or symbol at a time.
"""

import logging
import re
import unicodedata
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pylatexenc.latex2text import LatexNodes2Text


logging.getLogger("pylatexenc").setLevel(logging.ERROR)  # it warns of every macro that lacks its arguments

_TOKEN = re.compile(
    r"""(?P<accent>\\(?:[`'^"~=.]|[uvHcdbrk](?![a-zA-Z])))\s*
        (?:\{\s*(?P<braced>\\[ij]|\w)\s*\}|(?P<dotless>\\[ij])(?![a-zA-Z])\ ?|(?P<letter>[^\W\d_]))
      | \\(?P<command>[a-zA-Z]+)(?P<gap>\ *)(?=(?P<argument>\{[^}])?)
      | \\(?P<escaped>.)
      | [{}] | ---? | `` | '' | (?<=[^\s(=/])~""",
    re.VERBOSE | re.DOTALL,
)
_MATH = re.compile(r"(?<!\\)\$([^$]{1,300})(?<!\\)\$")
_SCRIPT = re.compile(r"(?<!\\)([\^_])(?:\{([-+\d]+)\}|([-+\d]))|\\text(super|sub)script\{([-+\d]+)\}")
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_LOWERED = str.maketrans("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋")
# Braces that only guarded capitals, until Mendeley or Google Scholar escaped them: {\{}RSA{\}} and $\{$RSA$\}$.
_ESCAPED_GUARD = re.compile(r"\{\\[{}]\}|\$\\[{}]\$")
_ESCAPED_LINE_END = re.compile(r"\$\\backslash\$(?!(?:nu|neq?|rho|ref|rm|right\w*)\b)[nr]")
_PUNCTUATION = {"{": "", "}": "", "--": "–", "---": "—", "``": "“", "''": "”", "~": " "}
_ESCAPES = dict.fromkeys("-/!@()", "") | dict.fromkeys("\\,;:", " ")
_SILENT = re.compile(
    r"em|it|bf|sc|tt|rm|sf|sl|cal|relax|protect|xspace|left|right|unboldmath|boldmath"
    r"|tiny|small|large|\w+size|\w+shape|\w+series|\w+family"
)
_SYMBOLS = {"textless": "<", "textgreater": ">", "textbar": "|", "textunderscore": "_", "backslash": "\\"}


def plain_text(latex: str) -> str:
    text = _ESCAPED_LINE_END.sub(" ", _ESCAPED_GUARD.sub("", latex))
    if "$" in text:
        text = _MATH.sub(_math, text)
    if "script{" in text:
        text = _SCRIPT.sub(lambda found: _script(found) if found[4] else found[0], text)
    return _TOKEN.sub(_token, text)


def _math(found: re.Match[str]) -> str:
    body = found[1]
    is_price = not re.search(r"[\\^_]", body) and (
        body != body.strip() or found.string[found.end() : found.end() + 1].isdigit()
    )
    return found[0] if is_price else "{" + _SCRIPT.sub(_script, body) + "}"


def _script(found: re.Match[str]) -> str:
    raised = found[1] == "^" or found[4] == "super"
    return (found[2] or found[3] or found[5]).translate(_RAISED if raised else _LOWERED)


def _token(found: re.Match[str]) -> str:
    if found["accent"]:
        letter = (found["braced"] or found["dotless"] or found["letter"]).lstrip("\\")
        return _translate(f"{found['accent']}{{{letter}}}")
    if found["escaped"]:
        return _ESCAPES.get(found["escaped"], found["escaped"])
    if not (name := found["command"]):
        return _PUNCTUATION[found[0]]
    symbol = _SYMBOLS.get(name) or _translate(f"\\{name}{{}}")
    if len(symbol) == 1 and symbol.isprintable() and not unicodedata.combining(symbol):
        is_latin_letter = len(name) <= 2 and symbol < "\u0250"
        return symbol if is_latin_letter else symbol + found["gap"]  # "Bj\o rn", but "\alpha and \beta"
    if found["argument"] or _SILENT.fullmatch(name):
        return ""
    return name + found["gap"]  # an author's own macro, most often the name of their system


@lru_cache(maxsize=4096)
def _translate(fragment: str) -> str:
    try:
        return unicodedata.normalize("NFC", _converter().latex_to_text(fragment))
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):  # a macro that wanted more arguments
        return ""


@cache
def _converter() -> "LatexNodes2Text":
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
