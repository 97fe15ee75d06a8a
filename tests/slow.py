"""The estimators written straight from their definitions, in loops, sharing no code with the package."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import digamma, kl_div


@dataclass
class Data:
    start: np.ndarray
    stop: np.ndarray
    event: np.ndarray
    x: np.ndarray
    w: np.ndarray

    @classmethod
    def of(cls, frame, markers=("m",), weight=None):
        n = len(frame)
        start = frame["start"].to_numpy() if "start" in frame else np.full(n, -np.inf)
        x = frame[list(markers)].to_numpy(float)
        w = np.ones(n) if weight is None else np.asarray(weight, float)
        return cls(start, frame["time"].to_numpy(float), frame["event"].to_numpy(bool), x, w)

    @property
    def m(self):
        return self.x[:, 0]

    @property
    def cases(self):
        return np.flatnonzero(self.event)

    @property
    def event_times(self):
        return np.unique(self.stop[self.event])

    @property
    def baseline(self):
        return np.isinf(self.start).all()

    def at_risk(self, t):
        return (self.start < t) & (t <= self.stop)

    def dying(self, t):
        return self.event & (self.stop == t)

    def strip(self, centre, b):
        return np.abs(self.m - centre) <= b + 1e-12


def kernel(u, name="epanechnikov"):
    inside = np.abs(u) <= 1 + 1e-12
    return 0.5 * inside if name == "box" else 0.75 * np.maximum(1 - np.square(u), 0) * inside


def efron_denominators(d, beta, t):
    risk, dying = d.w * np.exp(d.x @ beta), d.dying(t)
    share = np.arange(dying.sum()) / dying.sum()
    return risk[d.at_risk(t)].sum() - share * risk[dying].sum()


def cox(d, emphasis=lambda t: 1.0):
    times = [t for t in d.event_times if emphasis(t) > 0]

    def loss(beta):
        total = 0.0
        for t in times:
            dying = d.dying(t)
            logs = d.w[dying].mean() * np.log(efron_denominators(d, beta, t)).sum()
            total += emphasis(t) * (logs - d.w[dying] @ d.x[dying] @ beta)
        return total

    return minimize(loss, np.zeros(d.x.shape[1]), jac="3-point", options={"gtol": 1e-7}).x


def hds(hazard, share):
    return (share @ hazard**2) * share.sum() / (share @ hazard) ** 2


def cox_hds(d, times):
    beta = cox(d)
    risk = np.exp(d.x @ beta)
    steps = {
        u: d.w[d.dying(u)].mean() * (1 / efron_denominators(d, beta, u)).sum()
        for u in d.event_times
    }
    baseline = [sum(step for u, step in steps.items() if u <= t) for t in times]
    return [hds(risk, d.w * np.exp(-risk * value)) for value in baseline]


def local_risk(d, t, h):
    return np.exp(d.x @ cox(d, lambda u: kernel((u - t) / h)))


def local_cox_hds(d, times, h):
    if not d.baseline:
        return [hds(local_risk(d, t, h), d.w * d.at_risk(t)) for t in times]
    steps = {}
    for u in d.event_times[d.event_times <= max(times)]:
        risk = local_risk(d, u, h)
        steps[u] = risk * d.w[d.dying(u)].sum() / (d.w * risk)[d.at_risk(u)].sum()
    return [
        hds(local_risk(d, t, h), d.w * np.exp(-sum(s for u, s in steps.items() if u <= t)))
        for t in times
    ]


def risk_set_hds(d, times):
    risk = np.exp(d.x @ cox(d))
    return [hds(risk, d.w * d.at_risk(t)) for t in times]


def smooth(d, values, times, b, name):
    known = np.isfinite(values)
    cases = d.cases[known]
    return [
        np.average(values[known], weights=d.w[cases] * kernel((d.stop[cases] - t) / b, name))
        for t in times
    ]


def partial_likelihood_ratios(d):
    risk = np.exp(d.x @ cox(d))
    return np.array(
        [risk[e] / np.average(risk, weights=d.w * d.at_risk(d.stop[e])) for e in d.cases]
    )


def steps(d, members):
    """Each event's Nelson-Aalen step among the members."""
    return np.array(
        [d.w[e] / d.w[members & d.at_risk(d.stop[e])].sum() if members[e] else 0 for e in d.cases]
    )


def nonparametric_hds(d, times, bm, bt, name="epanechnikov", corrected=True, drop_empty=True):
    strips = [d.strip(centre, bm) for centre in d.m]
    jumps, when = np.array([steps(d, strip) for strip in strips]), d.stop[d.cases]
    values = []
    for t in times:
        a = jumps * kernel((when - t) / bt, name)
        share = d.w * (np.exp(-jumps[:, when <= t].sum(axis=1)) if d.baseline else d.at_risk(t))
        hazard = a.sum(axis=1)
        if not corrected:
            values.append(hds(hazard, share))
            continue
        if drop_empty:
            share = share * [(strip & d.at_risk(t)).any() for strip in strips]
        top = share @ (hazard**2 - (a**2).sum(axis=1)) * share.sum()
        values.append(top / ((share @ hazard) ** 2 - ((share @ a) ** 2).sum()))
    return values


def graphical_ratios(d, bm, bt, name="epanechnikov", leave_out=True):
    ratios = []
    for e in d.cases:
        others = (np.arange(len(d.m)) != e) | (not leave_out)
        weights = kernel((d.stop[d.cases] - d.stop[e]) / bt, name)
        marginal = weights @ steps(d, others)
        ratios.append(
            weights @ steps(d, others & d.strip(d.m[e], bm)) / marginal if marginal else np.nan
        )
    return np.array(ratios)


def kaplan_meier_shares(d):
    shares, survival = {}, 1.0
    for t in d.event_times:
        shares[t] = survival / d.w[d.at_risk(t)].sum()
        survival -= shares[t] * d.w[d.dying(t)].sum()
    return np.array([d.w[e] * shares[d.stop[e]] for e in d.cases])


def uncensored(d, members, t, before):
    """G(t) or G(t-) among the members; events leave before censorings at a tied time."""
    value = 1.0
    for u in np.unique(d.stop[members & ~d.event]):
        if u < t or (u == t and not before):
            lost = d.w[members & ~d.event & (d.stop == u)].sum()
            value *= 1 - lost / (lost + d.w[members & (d.stop > u)].sum())
    return value


def strata(d):
    most = d.w.sum() // 10
    count = max(min(round(d.w.sum() ** (1 / 3)), most), 1)
    if len(np.unique(d.m)) <= max(min(2 * count, most), 2):
        return d.m
    return np.array(
        [(d.w[d.m < v].sum() + d.w[d.m == v].sum() / 2) / d.w.sum() * count // 1 for v in d.m]
    )


def conditional_shares(d):
    group = strata(d)
    return (
        np.array([d.w[e] / uncensored(d, group == group[e], d.stop[e], True) for e in d.cases])
        / d.w.sum()
    )


def box_log_ratios(d, bm, bt):
    when, marginal = d.stop[d.cases], steps(d, np.ones(len(d.m), bool))
    exposure = np.array([d.at_risk(t) for t in when]).T * marginal

    def counts(m, t, grown=1.0):
        near, strip = np.abs(when - t) <= bt * grown + 1e-12, d.strip(m, bm * grown)
        return (strip[d.cases] & near).sum(), exposure[strip][:, near].sum(), near.sum()

    ratios = []
    for e in d.cases:
        grown, t = 1.0, d.stop[e]
        while (box := counts(d.m[e], t, grown))[1] < 3 and box[0] - 1 < 8:
            grown *= 1.3
        smoothed = np.array([np.divide(*counts(m, t)[:2]) for m in d.m[d.at_risk(t)]])
        ratio = (
            digamma(box[0])
            - np.log(box[1])
            - digamma(box[2])
            + np.log(box[2])
            - np.log(smoothed.mean())
        )
        if 1 < d.dying(t).sum() < len(smoothed):
            chance = (d.dying(t).sum() - 1) / (len(smoothed) - 1)
            spared = np.maximum(1 - chance * smoothed / smoothed.mean(), 0) / (1 - chance)
            ratio += kl_div(spared, 1).mean() * (1 - chance) / chance
        ratios.append(ratio)
    return np.array(ratios)


def bandwidth_scores(d, bm, bt):
    """The likelihood and Schoenfeld scores."""
    n, when = len(d.m), d.stop[d.cases]
    jumps = np.array([steps(d, d.strip(d.m[j], bm) & (np.arange(n) != j)) for j in range(n)])
    marginal, scores = steps(d, np.ones(n, bool)), []
    for e in d.cases:
        weights = kernel((when - d.stop[e]) / bt) * (when != d.stop[e])
        hazard = jumps @ weights + 0.05 * marginal @ weights + 1e-12
        risk_set = d.at_risk(d.stop[e])
        rivals = risk_set & (np.arange(n) != e)
        predicted = np.average(d.m[rivals], weights=hazard[rivals]) if rivals.any() else d.m[e]
        scores.append([-np.log(hazard[e] / hazard[risk_set].mean()), (d.m[e] - predicted) ** 2])
    return np.mean(scores, axis=0)
