"""How a file of papers was read, in words for its preview and for the command."""

from collections.abc import Mapping
from typing import Any

from surveyapp.formats.references.columns import FIELDS
from surveyapp.text import listing

LABELS = {field: field.replace("_", " ") for field in FIELDS} | {"doi": "DOI", "url": "link"}


def sources_of(result: Mapping[str, Any], field: str) -> str:
    """The columns or tags that gave a field, with their numbers of records where there are several."""
    counts = sorted(result.get("sources", {}).get(field, {}).items(), key=lambda pair: (-pair[1], pair[0]))
    return listing([f"“{name}” ({count:,})" if len(counts) > 1 else f"“{name}”" for name, count in counts])


def sources_sentence(result: Mapping[str, Any]) -> str:
    parts = [f"{label} from {sources}" for field, label in LABELS.items() if (sources := sources_of(result, field))]
    return f"Fields: {'; '.join(parts)}." if parts else ""


def encoding_note(result: Mapping[str, Any]) -> str:
    """Empty for Unicode, which cannot be mistaken."""
    encoding = result.get("encoding", "")
    if not encoding or encoding.startswith("UTF"):
        return ""
    return f"The file is not Unicode, and was read as {encoding}. If accents look wrong, save it as UTF-8."
