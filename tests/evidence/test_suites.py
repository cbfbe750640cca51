"""The programs and languages of SPEC CPU2026 are those of SPEC's table of its 52 benchmarks."""

import pytest

from surveyapp.evidence import finder


def suites(text):
    return {suite["name"]: suite for suite in finder.find([text], {})["suites"]}


def test_spec_cpu2026():
    found = suites("Of SPEC CPU 2026 we run 706.stockfish_r and 803.sph_exa_s. We build them with LLVM.")
    assert list(found) == ["SPEC CPU2026"]
    assert found["SPEC CPU2026"]["mentioned"] == ["stockfish", "sph_exa"]
    assert len(found["SPEC CPU2026"]["not_mentioned"]) == 36


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("We run 708.sqlite_r, 723.llvm_r and 835.gem5_s.", ["SPEC CPU2026"]),
        ("We run 549.fotonik3d_r, 531.deepsjeng_r and 541.leela_r.", ["SPEC CPU2017"]),
        ("We run SQLite, CPython and zstd, built with LLVM, in gem5.", []),
    ],
)
def test_well_known_tools_make_a_suite_only_with_their_numbers(text, names):
    assert list(suites(text)) == names
