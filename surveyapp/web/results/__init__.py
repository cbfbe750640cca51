"""Results: live for chairs, and the published report for everybody else."""

from django.urls import path

from surveyapp.web.results import baselines, files, live, publishing, reasons

urlpatterns = [
    path("results/", live.summary, name="results"),
    path("results/answers/", live.answers, name="results-answers"),
    path("results/reasons/", reasons.show, name="results-reasons"),
    path("results/reasons/download/", reasons.download, name="results-reasons-file"),
    path("results/rates/", live.rates, name="results-rates"),
    path("results/tests/", live.tests, name="results-tests"),
    path("results/per-paper/", live.per_paper, name="results-per-paper"),
    path("results/agreement/", live.agreement, name="results-agreement"),
    path("results/criterion/", live.criterion, name="results-criterion"),
    path("results/papers/", live.papers_behind, name="results-papers"),
    path("results/heat-map/", live.heat_map, name="results-heat-map"),
    path("results/write-up/", live.write_up, name="results-write-up"),
    path("results/baselines/", baselines.compare, name="results-baselines"),
    path("results/baselines/<int:baseline_id>/remove/", baselines.remove, name="results-baseline-remove"),
    path("results/download/", files.report, name="results-download"),
    path("results/table/", files.table, name="results-table"),
    path("results/figure/", files.figure, name="results-figure"),
    path("results/publish/", publishing.publish, name="results-publish"),
    path("results/publish/preview/", publishing.preview, name="results-preview"),
    path("results/publish/withdraw/", publishing.withdraw, name="results-withdraw"),
    path("results/published/", publishing.published, name="results-published"),
]
