"""What may be published of a team's checklist."""

from dataclasses import replace

from surveyapp.checklist.types import Checklist, CriterionSpec
from surveyapp.formats.checklist_toml import built_in, built_in_names

_AS_THEY_ARE = (
    *("group", "high_impact", "fix_first", "requirements", "scale"),
    *("kind", "options", "other", "ordered", "unit", "min", "max", "tolerance", "asked_if"),
)
_IF_BUILT_IN = ("question", "guidance", "when", "advice", "cues", "checks")


def public_checklist(checklist: Checklist) -> Checklist:
    """A team's own guidance tends to cite the papers that it argued about, so only built-in wording is kept."""
    built_ins = [built_in(name) for name in built_in_names()]
    originals = [criterion for each in built_ins for criterion in each.criteria]

    def public(criterion: CriterionSpec) -> CriterionSpec:
        unedited = [
            name
            for name in _IF_BUILT_IN
            if any(getattr(criterion, name) == getattr(original, name) for original in originals)
        ]
        kept = {name: getattr(criterion, name) for name in (*_AS_THEY_ARE, *unedited)}
        return CriterionSpec(criterion.code, criterion.name, **kept)

    names = [criterion.name for criterion in checklist.criteria]
    source = next((each for each in built_ins if [criterion.name for criterion in each.criteria] == names), None)
    criteria = tuple(map(public, checklist.criteria))
    return replace(source or Checklist("Checklist", ()), criteria=criteria, scores=checklist.scores)
