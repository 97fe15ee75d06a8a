"""The definitions of slow.py for tens of thousands of rows: in chunks, with nothing binned.

Like slow.py, it shares no code with the package. A bandwidth is a half-width, or has a ``count``
of nearest neighbours.
"""

import numpy as np
from scipy.special import digamma, kl_div

from .slow import Data, kernel

SLACK = 1 + 1e-9  # a value exactly one bandwidth away is inside


def data_of(cohort):
    """The rows of a cohort with one marker, in order of time."""
    rows = cohort.rows
    return Data(rows.start, rows.stop, rows.event, rows.markers, rows.weight)


def _by_marker(d):
    order = np.argsort(d.m, kind="stable")
    return Data(d.start[order], d.stop[order], d.event[order], d.x[order], d.w[order])


def _pieces(values, size=200):
    return np.array_split(values, len(values) // size + 1)


def _below(values):
    """Along the last axis, entry i sums the first i values."""
    return np.cumsum(np.insert(values, 0, 0, axis=-1), axis=-1)


def _reach(width, centres, points, weight):
    if not hasattr(width, "count"):
        return np.full(len(centres), float(width))
    distances = np.repeat(points, weight.astype(int))
    k = width.count - 1
    return np.array([max(np.partition(np.abs(distances - c), k)[k], 1e-12) for c in centres])


def _time_reach(d, width, times):
    return _reach(width, times, d.stop[d.cases], d.w[d.cases])


def _kernel(gaps, reach, name):
    weights = kernel(gaps / reach / (SLACK if name == "box" else 1), name)
    return weights * (weights > 1e-9)


def _strips(d, width):
    """With rows in order of marker: the strip around row i is the rows ``low[i]:high[i]``."""
    reach = _reach(width, d.m, d.m, d.w) * SLACK
    return np.searchsorted(d.m, d.m - reach), np.searchsorted(d.m, d.m + reach, "right")


def _present(d, times, rows=slice(None)):
    """One line a time, one column a row."""
    return (d.start[rows] < times[:, None]) & (times[:, None] <= d.stop[rows])


def at_risk(d, times):
    return np.concatenate([_present(d, piece) @ d.w for piece in _pieces(np.asarray(times))])


def _strips_at_risk(d, low, high, times):
    rows = slice(low.min(), high.max())
    below = _below(_present(d, times, rows) * d.w[rows])
    return below[:, high - rows.start] - below[:, low - rows.start]


def _events_in_strips(d, low, high):
    """Some cases, the rows whose strips hold any of them, which do, and their weight at risk."""
    for cases in _pieces(d.cases):
        rows = np.flatnonzero((low <= cases[-1]) & (high > cases[0]))
        inside = (low[rows] <= cases[:, None]) & (cases[:, None] < high[rows])
        yield cases, rows, inside, _strips_at_risk(d, low[rows], high[rows], d.stop[cases])


def nonparametric_hds(d, times, bm, bt, name="epanechnikov", corrected=True):
    d, times = _by_marker(d), np.asarray(times)
    (low, high), reach = _strips(d, bm), _time_reach(d, bt, times)[:, None]

    def terms():
        for cases, rows, inside, size in _events_in_strips(d, low, high):
            steps = inside * d.w[cases, None] / np.where(inside, size, 1)
            yield cases, rows, steps, _kernel(times[:, None] - d.stop[cases], reach, name)

    hazard, own, cumulative = np.zeros((3, len(times), len(d.m)))
    for cases, rows, steps, weights in terms():
        hazard[:, rows] += weights @ steps
        own[:, rows] += weights**2 @ steps**2
        cumulative[:, rows] += (d.stop[cases] <= times[:, None]) @ steps
    share = d.w * (np.exp(-cumulative) if d.baseline else _present(d, times))
    own_products = 0
    if corrected:
        share = share * (_strips_at_risk(d, low, high, times) > 0)
        for _, rows, steps, weights in terms():
            own_products += np.square(weights * (share[:, rows] @ steps.T)).sum(axis=1)
    top = (share * (hazard**2 - own * corrected)).sum(axis=1) * share.sum(axis=1)
    bottom = (share * hazard).sum(axis=1) ** 2 - own_products
    return top / np.where(bottom > 0, bottom, np.nan)


def graphical_hds(d, times, bm, bt, name="epanechnikov", leave_out=True, smoother=None):
    d, times = _by_marker(d), np.asarray(times)
    (low, high), reach = _strips(d, bm), np.zeros(len(d.m))
    reach[d.cases] = _time_reach(d, bt, d.stop[d.cases])

    def hazards(own, others, inside, size):
        """At the times of the cases ``own`` (columns), from the events of ``others`` (lines)."""
        if leave_out:
            inside = inside & (others[:, None] != own)
            size = size - _present(d, d.stop[others], own) * d.w[own]
        weights = _kernel(d.stop[others, None] - d.stop[own], reach[own], name)
        return d.w[others] @ (weights * inside / np.where(inside, size, 1))

    in_strip, marginal = np.zeros((2, len(d.m)))
    for others, rows, inside, size in _events_in_strips(d, low, high):
        ill = d.event[rows]
        in_strip[rows[ill]] += hazards(rows[ill], others, inside[:, ill], size[:, ill])
    for others in _pieces(d.cases[np.argsort(d.stop[d.cases])]):
        when = d.stop[others]
        gap = np.maximum(when[0] - d.stop, d.stop - when[-1])
        own = np.flatnonzero(d.event & (gap <= reach * SLACK))
        marginal[own] += hazards(own, others, np.array(True), at_risk(d, when)[:, None])
    cases = np.flatnonzero(marginal)
    ratios, reach = in_strip[cases] / marginal[cases], _time_reach(d, smoother or bt, times)
    weights = _kernel(times[:, None] - d.stop[cases], reach[:, None], name) * d.w[cases]
    return weights @ ratios / np.where(weights.any(axis=1), weights.sum(axis=1), np.nan)


def box_log_ratios(d, bm, bt):
    """For rows of weight one, in the order of ``d.cases``."""
    rank, d = np.argsort(d.m, kind="stable"), _by_marker(d)
    times, tied = np.unique(d.stop[d.cases], return_counts=True)
    size = at_risk(d, times)
    marginal, passed = _below(tied / size), _below(tied)
    entered, left = (marginal[np.searchsorted(times, x, "right")] for x in (d.start, d.stop))

    def window(t, reach, rows=slice(None)):
        """Each row's observed and expected events within reach of t, and everyone's observed."""
        first, end = np.searchsorted(times, [t - reach * SLACK, t + reach * SLACK])
        expected = np.minimum(left[rows], marginal[end]) - np.maximum(entered[rows], marginal[first])
        observed = d.event[rows] & (np.abs(d.stop[rows] - t) <= reach * SLACK)
        return observed, np.maximum(expected, 0), passed[end] - passed[first]

    def log_ratio(e):
        for grown in 1.3 ** np.arange(60):
            strip = slice(*np.searchsorted(d.m, d.m[e] + np.array([-bm, bm]) * grown * SLACK))
            observed, expected, everyone = (x.sum() for x in window(d.stop[e], bt * grown, strip))
            if expected >= 3 or observed > 8:
                break
        return digamma(observed) - np.log(expected) - digamma(everyone) + np.log(everyone)

    def centring(k):
        present = d.at_risk(times[k])
        low, high = (ends[present] for ends in strips)
        observed, expected = (_below(1.0 * x) for x in window(times[k], bt)[:2])
        ratios = (observed[high] - observed[low]) / (expected[high] - expected[low])
        if not 1 < tied[k] < size[k]:
            return ratios.mean(), 0
        chance = (tied[k] - 1) / (size[k] - 1)
        spared = np.maximum(1 - chance * ratios / ratios.mean(), 0) / (1 - chance)
        return ratios.mean(), kl_div(spared, 1).mean() * (1 - chance) / chance

    middle, strips = passed[1:] - tied / 2, _strips(d, bm)
    knots = _knots(middle, np.argmax(_counted(d, size)))
    at = middle[np.searchsorted(times, d.stop[d.cases])]
    mean, survivors = (np.interp(at, middle[knots], x) for x in np.transpose([*map(centring, knots)]))
    ratios = np.zeros(len(d.m))
    ratios[rank[d.cases]] = np.array([*map(log_ratio, d.cases)]) - np.log(mean) + survivors
    return ratios[np.sort(rank[d.cases])]


def _counted(d, size):
    """With late entry, thin risk sets before the last thick one take no Kaplan-Meier step."""
    thick = size >= min(max(10, size.max() / 100), size.max() / 3)
    return thick | d.baseline | (np.arange(len(size)) > np.flatnonzero(thick)[-1])


def _knots(middle, first):
    """64 event times evenly spaced in events, and those 8, 16, 32... events from either end."""
    knots = np.arange(first, len(middle))
    if len(knots) <= 64:
        return knots
    evenly = np.linspace(middle[first], middle[-1], 64)
    inward = 2.0 ** np.arange(3, np.log2(evenly[1] - evenly[0]))
    wanted = np.concatenate([evenly, evenly[0] + inward, evenly[-1] - inward])
    return np.unique(np.interp(wanted, middle[knots], knots).round().astype(int))


def kaplan_meier(d):
    """The event times, and the chance of outliving each."""
    times, which = np.unique(d.stop[d.cases], return_inverse=True)
    size = at_risk(d, times)
    return times, np.cumprod(1 - np.bincount(which, d.w[d.cases]) / size * _counted(d, size))
