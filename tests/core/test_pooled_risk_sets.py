import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hds_widgets.core.cells import Cells
from hds_widgets.core.grouped_risk_sets import PooledRiskSets
from hds_widgets.core.resampling import resample
from hds_widgets.core.risk_sets import risk_sets

from .. import exact, samples


def test_cells_by_hand():
    cells = Cells(line=np.array([2, 0, 2, 300, 2]), column=np.array([1, 3, 0, 1, 1]))
    assert_array_equal([cells.line, cells.column], [[0, 2, 2, 300], [3, 0, 1, 1]])
    assert_array_equal(cells.of_item, [2, 0, 1, 3, 2])
    totals = cells.total(np.array([1.0, 2, 4, 8, 16]))
    assert_array_equal(totals, [2, 4, 17, 8])
    assert_array_equal(cells.columns_in(1, 301), [0, 1])
    sums = cells.moving_sums(totals, np.array([0, 1, 3]), np.array([3, 301, 301]), np.arange(4), 4)
    assert_array_equal(sums, [[4, 17, 0, 2], [4, 25, 0, 0], [0, 8, 0, 0]])


@pytest.fixture(params=["ties", "visits"])
def grouped(request):
    """Risk sets of resampled rows, the same rows as plain arrays, and a group for each."""
    random = np.random.default_rng(0)
    if request.param == "ties":
        cohort = samples.cohort(samples.table(tied=True))
    else:
        cohort = samples.row_cohort(samples.visit_rows())
    cohort = resample(cohort, random.poisson(1.5, cohort.n_subjects).astype(float))
    return risk_sets(cohort), exact.data_of(cohort), random.integers(6, size=len(cohort.rows))


def test_ranges_of_groups_at_some_of_the_times(grouped):
    sets, data, group = grouped
    times, columns = np.array([0.01, 0.125, 0.3, 0.375, 0.9, 99]), np.array([0, 1, 3, 5])
    low, high = np.array([0, 0, 2, 5]), np.array([1, 4, 4, 6])
    inside = (low[:, None] <= group) & (group < high[:, None])
    expected = inside * data.w @ np.transpose([data.at_risk(t) for t in times[columns]])
    assert_allclose(
        PooledRiskSets(sets, group, sets.span_at(times)).size(low, high, columns), expected
    )


def test_an_event_is_at_risk_in_its_own_bin(grouped):
    sets, data, _ = grouped
    times, column = np.array([0.2, 0.8]), (data.stop[data.cases] > 0.5).astype(int)
    expected = np.array([data.at_risk(t) for t in times])
    expected[column, data.cases] = True
    first, end = sets.span_at(times, column)
    assert_array_equal([(first <= k) & (k < end) for k in (0, 1)], expected)


def test_who_is_left_in_a_group_and_when_it_is_followed(grouped):
    sets, data, group = grouped
    times = np.unique(data.stop)
    left = [
        data.w[data.at_risk(t) & (group == g)].sum() for t, g in zip(data.stop, group, strict=True)
    ]
    assert_allclose(sets.size_at_exit(group, times), left)
    start = np.maximum(data.start, 0)
    assert_allclose(sets.first_entries(group, 6), [start[group == g].min() for g in range(6)])
    assert_allclose(sets.last_exits(group, 6), [data.stop[group == g].max() for g in range(6)])
    assert sets.period == (0, times[-1])
