"""What the reference prefills. Left to itself, it would send every optional field, as `0` or `"string"`."""

from typing import Any

SLUG = "example"
YOUR_ID = 0  # no row has it, so a request that is sent unread touches nobody's paper
NOTE = (
    f"The prefilled requests are for a made-up survey, `{SLUG}`, which “Create a survey” makes. "
    f"Put in your own id where you see `{YOUR_ID}`, and the `version` that you read."
)

_TOML = 'name = "Variance"\n\n[[criteria]]\ncode = "V"\nname = "No variance reported"\n'
_SAMPLE = {"size": 1, "seed": "heron"}
_MEMBER = {"member": YOUR_ID}

# The JSON body of each operation that takes one.
BODIES: dict[str, dict[str, Any]] = {
    "join_survey": {"link": "https://surveys.example.org/join/YOUR-LINK/"},
    "create_survey": {"slug": SLUG, "name": "A made-up survey", "synthetic": True},
    "edit_survey": {"description": "To try the API.", "version": 1},
    "copy_survey": {"slug": f"{SLUG}-copy", "name": "A made-up copy"},
    "purge_survey": {"confirm": SLUG},
    "invite_member": {"email": "made.up@example.org", "name": "Made Up", "role": "reviewer", "send_mail": False},
    "edit_member": {"cap": 20, "version": 1},
    "renew_invitation": {"send_mail": False},
    "link_member": _MEMBER,
    "replace_checklist": {"toml": _TOML, "version": 1},
    "preview_checklist": {"toml": _TOML},
    "add_criterion": {"code": "X1", "name": "No artefact", "question": "Can the code be downloaded?"},
    "edit_criterion": {"guidance": "Look at the appendix too.", "meaning": "clarification", "version": 1},
    "start_calibration": {"name": "A first round", "papers": [YOUR_ID]},
    "add_participants": {"members": [YOUR_ID]},
    "add_paper": {"title": "A made-up paper", "authors": ["Made Up"], "year": 2015, "venue": "Made-up Workshop"},
    "edit_paper": {"year": 2016, "version": 1},
    "set_paper_status": {"status": "excluded", "reason": "Off topic"},
    "appoint_arbiter": _MEMBER,
    "order_fresh_review": {"reason": "The wrong PDF was attached."},
    "merge_duplicates": {"keep": YOUR_ID, "other": YOUR_ID},
    "mark_distinct": {"first": YOUR_ID, "second": YOUR_ID},
    "set_up_screening": {"inclusion_criteria": "Full papers with a performance evaluation.", "version": 1},
    "screen_candidate": {"vote": "include"},
    "settle_difference": {"include": True},
    "preview_sample": _SAMPLE,
    "draw_sample": _SAMPLE,
    "report_ineligible": {"reason": "A poster"},
    "add_conflict": {"paper": YOUR_ID, **_MEMBER},
    "assign": {"paper": YOUR_ID, **_MEMBER},
    "assign_automatically": {},
    "replace_reviewer": _MEMBER,
    "add_second_reviewer": _MEMBER,
    "save_verdict": {"label": "flawed", "note": "Only one run is reported.", "version": 0},
    "hand_paper_back": {"reason": "I have no time."},
    "propose_label": {"label": "flawed", "reason": "Only one run is reported.", "version": 1},
    "accept_proposal": {"version": 1},
    "call_arbiter": {"reason": "We read the table differently.", "version": 1},
    "decide_dispute": {"label": "flawed", "reason": "Only one run is reported.", "version": 1},
    "reopen_outcome": {"reason": "The appendix has more runs.", "version": 1},
    "comment_on_outcome": {"text": "Did you see page 3?"},
    "publish_report": {"confirm": False},
    "edit_feedback": {"text": "Please repeat your runs.", "version": 0},
    "start_export": {"kind": "full"},
}


def prefill(document: dict[str, Any]) -> None:
    """Adds the examples to an OpenAPI document."""
    document["info"]["description"] += f"\n\n{NOTE}"
    for operation in (operation for path in document["paths"].values() for operation in path.values()):
        for parameter in operation.get("parameters", ()):
            if parameter["name"] == "slug":
                parameter["example"] = SLUG
        content = operation.get("requestBody", {}).get("content", {})
        if operation["operationId"] in BODIES:
            content["application/json"]["example"] = BODIES[operation["operationId"]]
        elif form := content.get("multipart/form-data"):
            shape = document["components"]["schemas"][form["schema"]["$ref"].rpartition("/")[2]]
            for name in shape["properties"].keys() - shape["required"]:
                shape["properties"][name]["example"] = ""  # a form's way to leave it out
