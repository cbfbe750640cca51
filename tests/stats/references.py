"""What other libraries compute, to compare ours with."""

from unittest import mock

from statsmodels.stats.multitest import multipletests


def holm_by_statsmodels(p_values):
    with mock.patch("gc.collect"):  # which it calls each time, at great cost
        return list(multipletests(p_values, method="holm")[1])
