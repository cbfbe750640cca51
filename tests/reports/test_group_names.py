from surveyapp.reports import drawing, trend_figure
from surveyapp.reports.group_names import axis_names
from surveyapp.stats.contingency import Tally
from surveyapp.stats.trend import Point

VENUES = {
    "Proceedings of the 22nd ACM SIGSAC Conference on Computer and Communications Security": "CCS",
    "Proceedings of the 24th USENIX Security Symposium": "USENIX Security",
    "2015 IEEE Symposium on Security and Privacy": "Security & Privacy",
    "Proceedings of the Tenth European Conference on Computer Systems (EuroSys)": "EuroSys",
    "NDSS": "NDSS",
}


def test_venues_get_names_that_tell_them_apart_and_a_key():
    names, key = axis_names(list(VENUES), venues=True)
    assert names == list(VENUES.values())
    assert "USENIX Security: Proceedings of the 24th USENIX Security Symposium." in key
    assert "NDSS" not in key


def test_names_that_would_be_alike_are_numbered():
    editions = [f"Proceedings of the {at}th USENIX Security Symposium" for at in (24, 25)]
    names, key = axis_names(editions, venues=True)
    assert names == ["USENIX Securi… (1)", "USENIX Securi… (2)"]
    assert f"(2): {editions[1]}" in key


def point(source, year, criteria):
    return Point(source, str(year), range(year, year + 1), Tally(1, 4), Tally(0, 0), criteria)


def test_the_trend_names_each_source_and_joins_only_points_with_all_criteria():
    venue = [point("Earlier", 2023, 22), point("Partial", 2024, 2), point("This survey", 2025, 22)]
    lines = []

    def draw(figure):
        trend_figure.draw(figure, venue, [], "All criteria", "affected", 22)
        lines.extend(figure.axes[0].lines)

    drawing.render(draw, "svg")
    assert [list(line.get_xdata()) for line in lines if line.get_linestyle() != "None"] == [[2023, 2025]]
    assert {line.get_label(): list(line.get_xdata()) for line in lines[1:]} == {
        "File “Earlier”": [2023],
        "File “Partial”, only 2 of 22 criteria": [2024],
        "This survey": [2025],
    }
