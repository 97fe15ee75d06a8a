"""The definitions of slow.py for tens of thousands of rows: in chunks, with nothing binned.

Like slow.py, it shares no code with the package. A bandwidth is a half-width, or has a ``count``
of nearest neighbours.
"""

import numpy as np
from scipy.special import digamma, kl_div

from .slow import Data, kernel, strata

SLACK = 1 + 1e-9  # a value exactly one bandwidth away is inside


def data_of(cohort):
    """The rows of a cohort with one marker, which are in order of time."""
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


def _enough_events(d, weights, corrected):
    """From the events' kernel weights at each time. A resample is not held to five."""
    return (weights > 0).sum(axis=1) >= (5 if corrected and (d.w == 1).all() else 1)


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
    enough = _enough_events(d, _kernel(times[:, None] - d.stop[d.cases], reach, name), corrected)
    return top / np.where(enough & (bottom > 1e-9 * own_products), bottom, np.nan)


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
    ratios = in_strip[d.cases] / np.where(marginal, marginal, np.nan)[d.cases]
    return smooth(d, ratios, times, smoother or bt, name, leave_out)


def smooth(d, values, times, width, name="epanechnikov", corrected=True):
    """The kernel regression through a value for each case, where that is known."""
    reach = _time_reach(d, width, times)[:, None]
    weights = _kernel(times[:, None] - d.stop[d.cases], reach, name) * d.w[d.cases]
    total = weights @ np.isfinite(values)
    enough = _enough_events(d, weights, corrected) & (total > 0)
    return weights @ np.nan_to_num(values) / np.where(enough, total, np.nan)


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
        expected = np.minimum(left[rows], marginal[end]) - np.maximum(
            entered[rows], marginal[first]
        )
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
    mean, survivors = (
        np.interp(at, middle[knots], x) for x in np.transpose([*map(centring, knots)])
    )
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


def event_shares(d):
    """The Kaplan-Meier share of all event times that each case stands for."""
    times, which = np.unique(d.stop[d.cases], return_inverse=True)
    size = at_risk(d, times)
    each = _counted(d, size) / size
    survival = np.cumprod(1 - np.bincount(which, d.w[d.cases]) * each)
    return d.w[d.cases] * (np.append(1, survival[:-1]) * each)[which]


def _conditional_shares(d):
    """The same from the chance of staying uncensored among those with a similar marker."""
    group, shares = strata(d), np.zeros(len(d.m))
    for members in group == np.unique(group)[:, None]:
        stop, event = d.stop[members], d.event[members]
        times, lost = np.unique(stop[~event], return_counts=True)
        uncensored = np.cumprod(1 - lost / (lost + (stop > times[:, None]).sum(axis=1)))
        before = np.append(1, uncensored)[np.searchsorted(times, stop[event])]
        shares[members & d.event] = 1 / before / len(d.m)
    return shares[d.cases]


def information(d, bm, bt):
    """The strips' estimate, for rows of weight one."""
    return (_conditional_shares if d.baseline else event_shares)(d) @ box_log_ratios(d, bm, bt)


def patil_score(d, width, first, last, origin):
    """The integral of the squared hazard from ``first`` to ``last``, less twice its leave-out fit."""
    when, grid = d.stop[d.cases], np.linspace(first, last, 400)
    steps = 1 / at_risk(d, when)

    def mass(t):
        ends = np.clip((np.array([[origin], [d.stop.max()]]) - t) / width, -1, 1)
        return width * np.diff(0.75 * ends - 0.25 * ends**3, axis=0)[0]

    def hazard(t):
        sums = [kernel((piece[:, None] - when) / width) @ steps for piece in _pieces(t)]
        return np.concatenate(sums) / mass(t)

    left_out = hazard(when) - 0.75 * steps / mass(when)
    fit = (steps * left_out)[(first <= when) & (when <= last)].sum()
    return np.trapezoid(hazard(grid) ** 2, grid) - 2 * fit


def auc(d, cases, controls):
    """From each row's weight as a case and as a control."""
    level = np.unique(d.m, return_inverse=True)[1]
    cases, controls = np.bincount(level, cases), np.bincount(level, controls)
    return cases @ (np.cumsum(controls) - controls / 2) / cases.sum() / controls.sum()


def nearest_neighbour_auc(d, times, span=0.05):
    """Each row's survival is Kaplan-Meier's among its neighbours. No two events may be tied."""
    d, n = _by_marker(d), len(d.m)
    reach = (d.m[np.minimum(np.arange(n) + round(span * n), n - 1)] - d.m) * SLACK
    low, high = np.searchsorted(d.m, d.m - reach), np.searchsorted(d.m, d.m + reach, "right")
    survival = np.ones((len(times), n))
    for cases, rows, inside, size in _events_in_strips(d, low, high):
        factors = 1 - inside / np.where(inside, size, 1)
        survival[:, rows] *= [factors[d.stop[cases] <= t].prod(axis=0) for t in times]
    return np.array([auc(d, 1 - line, line) for line in survival])


def explained_variation(d, risk, times):
    """V of a Cox model with these relative risks, for rows in order of time and without ties."""
    steps = 1 / np.cumsum(risk[::-1])[::-1][d.cases]
    curves = (np.exp(-np.outer(piece, risk)) for piece in _pieces(np.cumsum(steps)))
    mean, explained = np.hstack([[one.mean(axis=1), one.var(axis=1)] for one in curves])
    shares = event_shares(d) * (d.stop[d.cases] <= np.asarray(times)[:, None])
    return shares @ explained / (shares @ (mean * (1 - mean)))
