"""Against the real server, since a test client never loses a connection."""

import json

import pytest

from surveyapp.evidence.items import MAX_ITEMS, MAX_TEXT
from surveyapp.models.reviews import MAX_NOTE
from tests.processes.servers import Reviewer, Visitor

pytestmark = pytest.mark.slow


def test_the_largest_verdict_is_saved_and_larger_requests_are_told_their_limit(new_instance):
    instance = new_instance()
    survey = instance.call("seed", papers=0)
    port = instance.serve().port
    reviewer, chair = Reviewer(port, survey, 0), Visitor(port, survey["chair"])

    quotes = [{"kind": "quote", "page": 1, "text": "𝛼" * MAX_TEXT}] * MAX_ITEMS
    saved = reviewer.post(
        f"/surveys/study/reviews/{reviewer.review}/verdict/",
        {"Accept": "application/json"},
        criterion=survey["criteria"][-1],
        label="flawed",
        note="𝛼" * MAX_NOTE,
        evidence=json.dumps(quotes),
        version=0,
        revision=1,
    )
    assert saved.status == 200
    assert json.loads(instance.sql("SELECT evidence FROM surveyapp_verdict")[0][0]) == quotes

    for megabytes, status in ((3, 400), (40, 413)):
        refused = reviewer.save(padding="x" * megabytes * 2**20)
        assert refused.status == status
        assert "20,000 characters" in json.loads(refused.body)["message"]
    assert reviewer.save().status == 200

    part = b'--cut\r\nContent-Disposition: form-data; name="files"; filename="a.pdf"\r\n\r\n%s\r\n' % (b"x" * 100_000)
    kind = {"Content-Type": "multipart/form-data; boundary=cut"}
    for files in (201, 400):
        refused = chair.request("POST", "/surveys/study/papers/pdfs/", part * files + b"--cut--\r\n", kind)
        assert (refused.status, "more than 200 files" in refused.text) == (413, True)
