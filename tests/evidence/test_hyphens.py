import pytest

from surveyapp.evidence.hyphens import joints


@pytest.mark.parametrize(
    ("pair", "elsewhere", "joint"),
    [
        ("geo-\nmetric", "", ""),
        ("(eﬃ-\ncient),", "", ""),
        ("real-\nworld", "a real-world run", "-"),
        ("real-\nworld", "real code in the world", "-"),
        ("work-\nload", "a workload is work under load", ""),
        ("low-\nlevel", "low-end parts at this level", "-"),
        ("Transaction-\nbased", "a hash-based one", "-"),
        ("e-\ncommerce", "", "-"),
        ("CPU-\nbound", "", "-"),
        ("state-\nof-the-art", "", "-"),
        ("x86-\n64", "", "-"),
        ("in-\nsight", "an in-memory store in sight", ""),
        ("per-\nform", "per run, in this form", ""),
        ("pre-\nand", "post-processing", "- "),
        ("oper-\nand", "of the call", ""),
    ],
)
def test_what_stands_between_the_halves(pair, elsewhere, joint):
    assert joints([f"Take {pair} {elsewhere}"]).get(pair, "-") == joint


def test_a_word_is_spelled_as_on_another_page():
    assert joints(["the run-\ntime", "a run-time check"]) == {}
    assert joints(["the run-\ntime", "a runtime check"]) == {"run-\ntime": ""}


@pytest.mark.parametrize("piece", ["a", "a-\n", "a-"])
def test_an_endless_word_is_no_trouble(piece):
    assert len(joints([piece * 50_000])) <= 1
