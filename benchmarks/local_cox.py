"""The local Cox HDS of large cohorts against its definition, for docs/validation.md.

python -m benchmarks.local_cox [--write]
"""

from functools import partial

import numpy as np
import pandas as pd

import hds_widgets as hw
from tests.cox import by_definition

from .runner import run_studies
from .tables import markdown

# Subjects, data sets, and multiples of the automatic bandwidth.
DESIGNS = [(2500, 4, (1, 0.2)), (7000, 2, (1,))]


def followed(random, time, lost=None, **markers):
    lost = random.uniform(0, 3 * np.median(time), len(time)) if lost is None else lost
    return pd.DataFrame({"time": np.minimum(time, lost), "event": time <= lost, **markers})


def reversing_effect(random, n):
    m = random.normal(size=n)
    early, late = random.exponential(np.exp([-1.2 * m, 0.8 * m]))
    return followed(random, np.where(early < 0.4, early, 0.4 + late), m=m)


def strong_effect(random, n):
    m = random.normal(size=n)
    return followed(random, random.weibull(2, n) * np.exp(-m), m=m)


def rare_exposure_and_age(random, n):
    m, age = random.random(n) < 0.03, random.uniform(40, 80, n)
    return followed(random, random.exponential(np.exp(-1.5 * m - age / 25)), m=m * 1.0, age=age)


def skewed_laboratory_value(random, n):
    m = random.gamma(0.5, size=n) ** 1.5
    return followed(random, random.weibull(0.7, n) / (0.3 + m), m=m)


def heavy_tails(random, n):
    m = random.standard_t(2.5, n)
    return followed(random, random.exponential(np.exp(-np.tanh(m))), m=m)


def typing_errors(random, n):
    m = random.normal(5, 1, n)
    time = random.exponential(np.exp(-0.7 * m))
    return followed(random, time, m=np.where(np.arange(n) < 3, 10 * m, m))


def whole_days_and_a_closing_date(random, n):
    m = random.logistic(size=n)
    days = np.ceil(random.exponential(1500 * np.exp(-0.5 * m)))
    return followed(random, days, np.full(n, 1000), m=m)


def late_entry(random, n):
    frame, start = skewed_laboratory_value(random, n), random.uniform(0, 1, n)
    return frame.assign(start=start, time=frame["time"] + start)


def visits(random, n):
    m = np.cumsum(random.normal(0, 0.5, (n, 4)), axis=1)
    wait = random.exponential(6 * np.exp(-0.8 * m))
    subject, start = np.nonzero(np.cumsum(wait < 1, axis=1) - (wait < 1) == 0)
    m, wait = m[subject, start], wait[subject, start]
    return followed(random, start + wait, start + 1, m=m).assign(start=start, id=subject)


KINDS = [
    reversing_effect, strong_effect, rare_exposure_and_age, skewed_laboratory_value, heavy_tails,
    typing_errors, whole_days_and_a_closing_date, late_entry, visits,
]  # fmt: skip


def errors(kind, n, factor, seed):
    """The worst share of the promise, the worst relative error, and the times only one estimates."""
    frame = kind(np.random.default_rng([n, seed]), n)
    markers = [name for name in ("m", "age") if name in frame]
    start, subject = (name if name in frame else None for name in ("start", "id"))
    cohort = hw.Cohort(
        frame, time="time", event="event", markers=markers, start=start, subject=subject
    )
    bandwidth = factor * hw.LocalCoxHDS().fit(cohort).time_bandwidth_
    fitted = hw.LocalCoxHDS(bandwidth).fit(cohort)
    # With entry times the definition is slow, and the package has nothing to approximate.
    curve = fitted.curve(fitted.times(None)[:: 10 if start else 1])
    exact, se = by_definition.LocalCox(frame, markers, bandwidth).hds(curve.times)
    return (
        np.nanmax(by_definition.share_of_promise(curve.estimate, exact, se)),
        np.nanmax(np.abs(curve.estimate / exact - 1)),
        np.sum(np.isnan(curve.estimate) != np.isnan(exact)),
    )


def local_cox(run):
    cells = [(n, count, factor) for n, count, factors in DESIGNS for factor in factors]
    rows = []
    for kind in KINDS:
        found = [run.repeat(partial(errors, kind, n, factor), count) for n, count, factor in cells]
        worst = ["{:.2f} ({:.2%})".format(*one.max(axis=0)) for one in found]
        rows.append([kind.__name__.replace("_", " "), *worst, int(np.vstack(found)[:, 2].sum())])
    header = [f"{n:,} subjects, {factor:g} × automatic" for n, _, factor in cells]
    return markdown(
        ["worst share of the promise (worst error)", *header, "times missing in one"], rows
    )


if __name__ == "__main__":
    run_studies([local_cox], __doc__)
