"""Small seeded tables for tests."""

import numpy as np
import pandas as pd

import hds_widgets as hw


def table(seed=0, n=70, tied=False):
    random = np.random.default_rng(seed)
    m, z = random.normal(size=(2, n))
    time = random.exponential(np.exp(-0.8 * m - 0.3 * z))
    lost = random.exponential(2.5, n)
    if tied:
        m, time, lost = np.round(m * 4) / 4, np.ceil(time * 8) / 8, np.ceil(lost * 8) / 8
    return pd.DataFrame({"time": np.minimum(time, lost), "event": time <= lost, "m": m, "z": z})


def cohort(frame, markers=("m",), **arguments):
    return hw.Cohort(frame, time="time", event="event", markers=list(markers), **arguments)


def data_a():
    return pd.DataFrame(
        {"time": [1, 2, 3, 4, 5, 6], "event": [1, 0, 1, 1, 0, 1], "m": [5, 2, 6, 1, 4, 3]}
    )
