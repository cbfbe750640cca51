from tests.figures import REGION


def test_a_region_is_saved_and_read_back(api, first, paper):
    script, url = api(first), f"reviews/{first.review_of(paper).pk}/verdicts/{first.survey.criteria.first().pk}/"
    script.put(url, 400, label=None, evidence=[REGION | {"box": [1, 2]}], version=0)
    assert script.put(url, label=None, evidence=[REGION], version=0)["evidence"] == [REGION]
