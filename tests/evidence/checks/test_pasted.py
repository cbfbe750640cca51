import pytest

from surveyapp.evidence.checks import pasted
from surveyapp.evidence.checks.pasted import Unclear


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("5 s", 5, "s"),
        ("20s.", 20, "s"),
        ("−3.5 %", -3.5, "%"),
        ("(~12 per cent)", 12, "%"),
        ("1.8x", 1.8, "×"),
        ("2 times", 2, "×"),
        ("344 𝜇s", 344, "μs"),
        ("344µs", 344, "μs"),
        ("1,234.5 ms", 1234.5, "ms"),
        ("1,234,567", 1234567, ""),
        ("12\u2009500 req/s", 12500, "req/s"),
        ("12k requests per second", 12000, "requests/second"),
        ("1.5 million ops/s", 1.5e6, "ops/s"),
        ("12.3 ± 0.4 ms", 12.3, "ms"),
        ("12.3±0.4%", 12.3, "%"),
        ("12.3 s (±2%)", 12.3, "s"),
        ("4.2%† [17]", 4.2, "%"),
        ("17²", 17, ""),
        ("1.5e-3 s", 0.0015, "s"),
        (".5", 0.5, ""),
        ("16 MB", 16, "MB"),
    ],
)
def test_one_number(text, value, unit):
    quantity = pasted.number(text)
    assert (quantity.value, quantity.unit) == (pytest.approx(value), unit)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("400.perlbench 12.3%\n401.bzip2 −0.4%\n464.h264ref 7%", ["12.3%", "-0.4%", "7%"]),
        ("bzip2 3 x264 4 sphinx3 5 i7-4870 6", ["3", "4", "5", "6"]),
        ("1.05× 1.2x 2 ×", ["1.05×", "1.2×", "2×"]),
        ("1, 2; 3 and 4.", ["1", "2", "3", "4"]),
        ("1,204.5 2,300", ["1204.5", "2300"]),
        ("5 s mcf 7 s", ["5 s", "7 s"]),
        ("a 5 apps 7 maps 9", ["5", "7", "9"]),
        ("12.5%,13.5%", ["12.5%", "13.5%"]),
        ("1.5 -2.5", ["1.5", "-2.5"]),
    ],
)
def test_rows_and_columns(text, expected):
    assert [str(quantity) for quantity in pasted.numbers(text)] == expected


@pytest.mark.parametrize(
    "text",
    ["", "fast", "5–10%", "<1%", "1,234", "1,5", "5 min 30 s", "1.2.3", "1e999", "2×10⁶", "3 x 10^4", "− 5", "1 234"],
)
def test_what_could_mean_two_things_gets_a_question(text):
    with pytest.raises(Unclear):
        pasted.number(text)


@pytest.mark.parametrize("text", ["5 7zip2 6", "1.5 2.5.3", "1.5 2.5abc1", "1.5 - 2.5"])
def test_a_list_does_not_lose_a_number_in_silence(text):
    with pytest.raises(Unclear):
        pasted.numbers(text)


def test_each_answer_about_a_comma_settles_it():
    with pytest.raises(Unclear) as raised:
        pasted.numbers("1,250 2,500")
    read = [[quantity.value for quantity in pasted.numbers(text)] for _, text in raised.value.answers]
    assert read == [[1250, 2500], [1.25, 2.5], [1, 250, 2, 500]]


def test_a_table_gets_a_question_about_its_columns():
    with pytest.raises(Unclear, match="Only 2 of its 3 lines") as raised:
        pasted.column("Table 1 Before After Overhead\n401.bzip2 512 558 9.0%\n429.mcf 301 310 3.0%")
    read = [[str(quantity) for quantity in pasted.column(text)] for _, text in raised.value.answers]
    assert read[:3] == [["512", "301"], ["558", "310"], ["9.0%", "3.0%"]]
    assert len(read[3]) == 7


def test_units_are_converted_only_where_that_is_certain():
    def converted(*texts):
        return pasted.in_one_unit([pasted.number(text) for text in texts])[0]

    assert converted("2 s", "500 ms", "1 min") == [2, 0.5, 60]
    assert converted("1 Gbps", "900 Mbps") == [1, 0.9]
    assert converted("1 GiB", "512 MiB") == [1, 0.5]
    for pair in [("1 GB", "512 MB"), ("5 s", "20"), ("5 s", "20%")]:
        with pytest.raises(Unclear, match="same unit"):
            converted(*pair)


def test_counts():
    assert pasted.count("1,376 runs") == 1376
    for text in ["22.1%", "50%", "-3", "2.5", "50/226"]:
        with pytest.raises(Unclear):
            pasted.count(text)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1/2/3, 4/5/6 and 7/8/9", [("", [1, 2, 3]), ("", [4, 5, 6]), ("", [7, 8, 9])]),
        ("Windows 2000 188/63\nXP 1,172/63", [("Windows 2000", [188, 63]), ("XP", [1172, 63])]),
        ("Error Silent\nLinux 2.6: 5 6\next4\t7\t8", [("Linux 2.6", [5, 6]), ("ext4", [7, 8])]),
    ],
)
def test_rows_of_counts(text, rows):
    assert pasted.count_rows(text) == rows
