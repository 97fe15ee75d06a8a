"""A seeded table with two causes, two kinds of censoring, weights, strata and groups."""

import numpy as np
import pandas as pd

import hds_widgets as hw

OUTCOME = {"time": "years", "event": "ending", "event_value": "relapse"}


def table(n=300, seed=0):
    random = np.random.default_rng(seed)
    m, age = random.normal(size=(2, n))
    arm = random.choice(["drug", "placebo", "surgery"], n, p=[0.4, 0.4, 0.2])
    hazards = [0.2 * np.exp(np.where(arm == "drug", 0.5, 1) * m), 0.12 * np.exp(0.8 * age)]
    waits = np.array([*random.exponential(1 / np.array(hazards)), random.uniform(1, 12, n)])
    ending = np.array(["relapse", "other death", "alive"], dtype=object)[waits.argmin(axis=0)]
    ending[(ending == "alive") & (random.random(n) < 0.2)] = "moved away"
    return pd.DataFrame({
        "years": waits.min(axis=0), "ending": ending, "m": m, "age": age, "arm": arm,
        "site": random.choice(["north", "south"], n), "w": random.choice([1, 2, 6], n),
    })  # fmt: skip


def cohort(frame=None, markers=("m", "age"), **arguments):
    frame = table() if frame is None else frame
    arguments = {"competing_value": "other death", **arguments}
    return hw.Cohort(frame, **OUTCOME, markers=list(markers), **arguments)
