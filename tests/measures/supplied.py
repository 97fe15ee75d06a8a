"""Shared by the tests of supplied models: a table, and the measures by their definitions."""

from pathlib import Path

import numpy as np
import pandas as pd

import hds_widgets as hw

from .. import samples


def two_sites():
    return pd.read_csv(Path(__file__).parents[1] / "fixtures" / "awkward" / "two_sites.csv")


def cohort_of(frame, markers=("x", "site"), **arguments):
    return samples.cohort(frame, markers, **arguments)


def brier(cohort, time=10, **given):
    return hw.BrierScore("marginal", **given).fit(cohort).curve([time]).estimate[0]


def one_by_one(model, frame, time, steps=None):
    """lifelines' own risks, a row at a time. It interpolates, so it is asked at the last step."""
    if steps is not None:
        time = max(step for step in steps if step <= time)
    curves = (
        model.predict_survival_function(frame.iloc[[at]], times=[time]) for at in range(len(frame))
    )
    return 1 - np.array([curve.loc[time].item() for curve in curves])


def weighted(frame, time):
    """Who is a case, and everyone's inverse probability of censoring weight."""
    stop, event = frame["time"].to_numpy(), frame["event"].to_numpy(dtype=bool)

    def uncensored(lost):
        return np.prod(
            [
                1 - (~event & (stop == at)).sum() / ((stop > at) | (~event & (stop == at))).sum()
                for at in np.unique(stop[~event & lost])
            ]
        )

    case = event & (stop <= time)
    weight = np.zeros(len(frame))
    weight[case] = [1 / uncensored(stop < own) for own in stop[case]]
    weight[stop > time] = 1 / uncensored(stop <= time)
    return case, weight


def brier_by_definition(frame, risks, time=10):
    case, weight = weighted(frame, time)
    return np.average((case - np.asarray(risks)) ** 2, weights=weight)


def auc_by_definition(frame, risks, time=10):
    case, weight = weighted(frame, time)
    wins = (risks[:, None] > risks) + 0.5 * (risks[:, None] == risks)
    return np.average(wins, weights=np.outer(weight * case, weight * ~case))
