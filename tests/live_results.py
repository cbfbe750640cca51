"""Live results build on what they loaded before. They must be what a first load would give."""

from surveyapp import access
from surveyapp.queries.results.live import Results
from surveyapp.queries.results.survey_data import seated_reviews, survey_data, with_seats


def contents(data):
    answers = [
        (each.criterion, each.values, each.first.tolist(), each.second.tolist(), each.final.tolist())
        for each in (*data.verdicts, *data.questions)
    ]
    return data.papers, answers, data.scores, data.reviewers, data.seats.tolist()


def check_live_results(member=None):
    member = member or access.operator("study")
    afresh = with_seats(member, seated_reviews(member, survey_data(member)))
    assert contents(Results(member).data_with_reviewers) == contents(afresh)
