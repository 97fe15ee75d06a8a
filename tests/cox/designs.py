"""Seeded tables with competing causes, sampling weights and strata, and HDS from its definition."""

import numpy as np
import pandas as pd
from scipy.optimize import root

import hds_widgets as hw
from hds_widgets.core.strata import case_shares

DESIGNS = {
    "causes": {"competing_value": [2, 3]},
    "weights": {"competing_value": [], "weight": "w"},
    "strata": {"competing_value": [], "strata": "s"},
    "all": {"competing_value": [2, 3], "weight": "w", "strata": "s"},
}


def table(seed=0, n=150, tied=False, effect=0.8):
    """Three strata differ in their hazards and their markers. Two causes compete with the first."""
    random = np.random.default_rng(seed)
    s = random.integers(3, size=n)
    m, z = random.normal(s / 2, 0.6 + 0.3 * s), random.normal(size=n)
    rates = [
        np.full(n, 0.2),
        np.exp(effect * (m + 0.4 * z) - 0.9 * s),
        0.3 * np.exp(0.9 * m),
        0.2 * np.exp(-0.7 * z),
    ]
    times = random.exponential(1 / np.array(rates))
    time = np.ceil(times.min(axis=0) * 16) / 16 if tied else times.min(axis=0)
    columns = {"time": time, "status": times.argmin(axis=0), "m": m, "z": z, "s": s}
    return pd.DataFrame({**columns, "w": random.integers(1, 5, n), "id": np.arange(n)})


def with_visits(frame):
    """Half enter late, and those followed beyond 0.25 get a new marker then."""
    random = np.random.default_rng(1)
    start = np.floor(frame["time"] * random.random(len(frame)) * 8) / 16 * (frame["id"] % 2)
    frame = frame.assign(start=start)
    seen = frame[(start < 0.25) & (frame["time"] > 0.25)]
    later = seen.assign(start=0.25, m=seen["m"] + random.normal(0, 0.3, len(seen)))
    parts = [frame.drop(seen.index), seen.assign(time=0.25, status=0), later]
    return pd.concat(parts, ignore_index=True)


def case_cohort(frame, seed, share=0.15):
    """Every case, and a sample of the others."""
    is_case = frame["status"] == 1
    drawn = np.random.default_rng([seed, 1]).random(len(frame)) < share
    return frame.assign(w=np.where(is_case, 1, 1 / share))[is_case | drawn]


def cohort(frame, design, markers="mz"):
    given = DESIGNS[design] if isinstance(design, str) else design
    rows = {"start": "start"} if "start" in frame else {}
    return hw.Cohort(
        frame, time="time", event="status", event_value=1, markers=list(markers), subject="id",
        **given, **rows,
    )  # fmt: skip


class Definition:
    """One event at a time, with Efron's ties. Only the strata's shares come from the package."""

    def __init__(self, frame, design, factor=1.0):
        given, self.frame = DESIGNS[design], frame
        self.stop, self.status = frame["time"].to_numpy(), frame["status"].to_numpy()
        self.start = frame["start"].to_numpy() if "start" in frame else np.zeros(len(frame))
        self.x, self.competing = frame[["m", "z"]].to_numpy(), given["competing_value"]
        self.w = (frame["w"].to_numpy() if "weight" in given else np.ones(len(frame))) * factor
        self.s = frame["s"].to_numpy() if "strata" in given else np.zeros(len(frame), dtype=int)
        self.shares = case_shares(cohort(frame, design))

    def at_risk(self, t):
        return (self.start < t) & (t <= self.stop)

    def cases(self, cause):
        """For each time and stratum with an event: the time, who has it, and the stratum's rows."""
        ends = self.status == cause
        for t, s in sorted(set(zip(self.stop[ends], self.s[ends], strict=True))):
            yield t, ends & (self.stop == t) & (self.s == s), self.s == s

    def efron(self, t, dying, stratum):
        """The weights of the risk set that each of the tied events meets."""
        gone = np.outer(np.arange(dying.sum()) / dying.sum(), dying)
        return self.w * ((self.at_risk(t) & stratum) - gone)

    def beta(self, cause=1, emphasis=lambda t: 1):
        terms = [
            (emphasis(t), dying, self.efron(t, dying, stratum))
            for t, dying, stratum in self.cases(cause)
            if emphasis(t) > 0
        ]

        def score(beta):
            total, risk = 0, np.exp(self.x @ beta)
            for factor, dying, weights in terms:
                means = (weights * risk) @ self.x / (weights @ risk)[:, None]
                total += factor * self.w[dying] @ (self.x[dying] - means.mean(axis=0))
            return total

        return root(score, np.zeros(2), tol=1e-12).x

    def local_beta(self, t, bandwidth):
        return self.beta(1, lambda u: 1 - ((u - t) / bandwidth) ** 2)

    def cumulative_hazard(self, cause, times):
        risk, total = np.exp(self.x @ self.beta(cause)), np.zeros((len(times), len(self.x)))
        for t, dying, stratum in self.cases(cause):
            step = self.w[dying].sum() * np.mean(1 / (self.efron(t, dying, stratum) @ risk))
            total += np.outer(t <= times, step * risk * stratum)
        return total

    def hds(self, times, risks, chances):
        values = []
        for shares, risk, chance in zip(self.shares.at(times)[0], risks, chances, strict=True):
            weights = [self.w * chance * (self.s == s) for s in np.flatnonzero(shares)]
            within = [w.sum() * (w @ risk**2) / (w @ risk) ** 2 for w in weights]
            values.append(shares[shares > 0] @ within)
        return np.array(values)

    def cox(self, times):
        hazard = sum(self.cumulative_hazard(cause, times) for cause in [1, *self.competing])
        return self.hds(times, [np.exp(self.x @ self.beta())] * len(times), np.exp(-hazard))

    def risk_set(self, times):
        risks = [np.exp(self.x @ self.beta())] * len(times)
        return self.hds(times, risks, [self.at_risk(t) for t in times])

    def local_cox(self, times, bandwidth):
        risks = [np.exp(self.x @ self.local_beta(t, bandwidth)) for t in times]
        if "start" in self.frame:
            return self.hds(times, risks, [self.at_risk(t) for t in times])
        hazard = sum(self.cumulative_hazard(cause, times) for cause in self.competing)
        for t, dying, stratum in self.cases(1):
            if t <= times.max():
                risk = np.exp(self.x @ self.local_beta(t, bandwidth)) * stratum
                step = self.w[dying].sum() / (self.w * self.at_risk(t) @ risk)
                hazard = hazard + np.outer(t <= times, step * risk)
        return self.hds(times, risks, np.exp(-hazard))

    def partial_likelihood(self, times, bandwidth):
        risk, cases = np.exp(self.x @ self.beta()), np.flatnonzero(self.status == 1)
        rivals = [self.w * self.at_risk(self.stop[i]) * (self.s == self.s[i]) for i in cases]
        ratios = risk[cases] / [np.average(risk, weights=weights) for weights in rivals]
        kernel = np.maximum(1 - ((self.stop[cases] - times[:, None]) / bandwidth) ** 2, 0)
        return kernel @ (self.w[cases] * ratios) / (kernel @ self.w[cases])
