"""Cohorts with a competing cause, sampling weights and strata, and slow versions of their measures."""

import numpy as np
import pandas as pd

import hds_widgets as hw

ALONE_AND_TOGETHER = {
    "competing": {"competing_value": 2},
    "weighted": {"competing_value": [], "weight": "w"},
    "stratified": {"competing_value": [], "strata": "site"},
    "all": {"competing_value": 2, "weight": "w", "strata": "site"},
}


def table(n=150, seed=0, ties=False):
    """Status 1 is the event and 2 competes. ``z`` drives only that, and ``flag`` is ``m`` cut in two."""
    random = np.random.default_rng(seed)
    m, z, site = random.normal(size=n), random.normal(size=n), random.integers(2, size=n)
    rates = [np.full(n, 0.4), 0.4 * np.exp(m + site), 0.6 * np.exp(z)]
    ends = random.exponential(size=(3, n)) / rates
    time = np.ceil(ends.min(axis=0) * 4) / 4 if ties else ends.min(axis=0)
    columns = {"m": m, "z": z, "flag": (m > 0) * 1, "site": site, "w": random.integers(1, 5, n)}
    return pd.DataFrame({"time": time, "status": ends.argmin(axis=0), **columns})


def cohort(frame, markers="m", **design):
    design = {"competing_value": 2, **design}
    return hw.Cohort(frame, time="time", event="status", event_value=1, markers=markers, **design)


def censoring_weights(frame, t, w, by=None):
    """Each subject's weight over their chance of being uncensored when their outcome became known."""
    time, status, w = frame["time"].to_numpy(), frame["status"].to_numpy(), np.asarray(w, float)
    by, result = np.zeros(len(w)) if by is None else np.asarray(by), w * ((status > 0) | (time > t))
    for u, group in set(zip(time[status == 0], by[status == 0], strict=True)):
        lost, later = (by == group) & (time == u) & (status == 0), (by == group) & (time > u)
        if u <= t and later.any():
            result[later] *= 1 + w[lost].sum() / w[later].sum()
    return result


def roles(frame, t, controls="non_cases"):
    time, status = frame["time"].to_numpy(), frame["status"].to_numpy()
    return (time <= t) & (status == 1), (time > t) | ((status == 2) & (controls == "non_cases"))


def pairs_won(marker, cases, controls):
    marker = np.asarray(marker)
    wins = (np.sign(marker[:, None] - marker) + 1) / 2
    return cases @ wins @ controls / (cases.sum() * controls.sum())


def auc(frame, marker, t, w, controls="non_cases", by=None):
    weight, (case, control) = censoring_weights(frame, t, w, by), roles(frame, t, controls)
    return pairs_won(frame[marker], weight * case, weight * control)


def aalen_johansen(frame, t, w):
    """The chances of the event by t, and of being free of every cause."""
    time, status, w = frame["time"].to_numpy(), frame["status"].to_numpy(), np.asarray(w, float)
    incidence, free = 0.0, 1.0
    for u in np.unique(time[(status > 0) & (time <= t)]):
        at_risk = w[time >= u].sum()
        incidence += free * w[(time == u) & (status == 1)].sum() / at_risk
        free *= 1 - w[(time == u) & (status > 0)].sum() / at_risk
    return incidence, free


def sandwich(statistic, w):
    """The standard error from numerical derivatives by each subject's sampling weight."""
    w = np.asarray(w, float)
    moves = [statistic(w * (1 + 1e-6 * own)) for own in np.eye(len(w))] - np.asarray(statistic(w))
    return np.sqrt(np.sum((moves / 1e-6) ** 2, axis=0))


def coefficients(frame, markers, cause, w, stratum):
    """Of a Cox model without ties, by Newton's method."""
    x, time, beta = frame[markers].to_numpy(), frame["time"].to_numpy(), np.zeros(len(markers))
    cases = np.flatnonzero(frame["status"] == cause)
    at_risk = (time >= time[cases, None]) & (stratum == stratum[cases, None])
    for _ in range(12):
        share = at_risk * w * np.exp(x @ beta)
        share /= share.sum(axis=1, keepdims=True)
        mean = share @ x
        information = (x.T * (w[cases] @ share)) @ x - (mean.T * w[cases]) @ mean
        beta += np.linalg.solve(information, w[cases] @ (x[cases] - mean))
    return beta


def predicted(frame, markers, t, w, stratum, causes=(1, 2)):
    """The cumulative incidence from a Cox model of each cause, without ties."""
    time, status = frame["time"].to_numpy(), frame["status"].to_numpy()
    x = frame[markers].to_numpy()
    ratio = {c: np.exp(x @ coefficients(frame, markers, c, w, stratum)) for c in causes}
    incidence, free = np.zeros(len(w)), np.ones(len(w))
    for i in np.argsort(time):
        if time[i] <= t and status[i] in causes:
            own, risk = stratum == stratum[i], ratio[status[i]]
            left = np.exp(-risk * own * w[i] / (w * risk)[own & (time >= time[i])].sum())
            incidence += free * (1 - left) * (status[i] == 1)
            free *= left
    return incidence


def as_designed(frame, design):
    """The table, weights and strata that a cohort with these arguments sees."""
    if not design["competing_value"]:
        frame = frame.assign(status=frame["status"] % 2)
    ones = np.ones(len(frame))
    w = frame["w"].to_numpy(float) if "weight" in design else ones
    return frame, w, frame["site"].to_numpy() if "strata" in design else ones
