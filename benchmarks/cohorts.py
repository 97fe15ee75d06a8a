"""Tables with the awkward shapes of real ones, at any size, for timing."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import hds_widgets as hw

HORIZON = 730
"""A time, in days, at which every table has both cases and controls."""


@dataclass
class Study:
    """A table, and the arguments that make it a cohort."""

    frame: pd.DataFrame
    markers: list[str]
    design: dict = field(default_factory=dict)

    @property
    def arguments(self):
        return {"time": "days", "event": "status", "markers": self.markers} | self.design

    @cached_property
    def file(self):
        """The table as a CSV file, which lasts as long as this does."""
        import pyarrow
        from pyarrow import csv

        self._folder = TemporaryDirectory()
        path = Path(self._folder.name, "study.csv")
        csv.write_csv(pyarrow.table(self.frame.round(6)), path)
        return str(path)

    def cohort(self):
        build = hw.Cohort.from_visits if "visit" in self.design else hw.Cohort
        return build(self.frame, **self.arguments)


def _followed(random, markers, log_hazard):
    """A rising hazard, with about two events in five, and censoring that depends on nothing."""
    n = len(log_hazard)
    event = 2600 * (random.exponential(size=n) * np.exp(-log_hazard)) ** (1 / 1.2)
    lost = random.uniform(200, 3650, n)
    return pd.DataFrame(markers).assign(days=np.minimum(event, lost), status=1 * (event <= lost))


def _clinical(random, n):
    lab, age = random.lognormal(0, 1.2, n), random.normal(62, 11, n).round()
    stage = random.choice([1, 2, 3, 4], n, p=[0.4, 0.3, 0.2, 0.1])
    log_hazard = 0.45 * np.log(lab) + 0.03 * (age - 62) + 0.35 * (stage - 2)
    return _followed(random, {"lab": lab, "age": age, "stage": stage}, log_hazard)


def skewed(n):
    """A skewed laboratory value, age in years and a stage; no two times are equal."""
    return Study(_clinical(np.random.default_rng(11), n), ["lab", "age", "stage"])


def discrete(n):
    """A stage and a sex, with times in whole days."""
    random = np.random.default_rng(12)
    frame = _clinical(random, n).assign(sex=random.integers(2, size=n))
    return Study(frame.assign(days=np.ceil(frame["days"])), ["stage", "sex"])


def tied(n):
    """Times recorded by the quarter."""
    frame = _clinical(np.random.default_rng(13), n)
    return Study(frame.assign(days=91 * np.ceil(frame["days"] / 91)), ["lab", "age"])


def visits(n):
    """Up to four yearly measurements of two markers, with times in whole days."""
    random = np.random.default_rng(14)
    subjects = _clinical(random, n).assign(id=np.arange(n))
    frame = subjects.loc[subjects.index.repeat(4)].reset_index(drop=True)
    frame["days"] = np.ceil(frame["days"])
    frame["visit"] = np.tile(365 * np.arange(4), n) + random.integers(60, size=4 * n)
    frame.loc[::4, "visit"] = 0
    frame["lab"] = np.log(frame["lab"]) + random.normal(0, 0.4, 4 * n)
    kept = frame[frame["visit"] < frame["days"]].reset_index(drop=True)
    return Study(kept, ["lab", "age"], {"subject": "id", "visit": "visit"})


def designed(n):
    """A competing cause, sampling weights and three strata."""
    random = np.random.default_rng(15)
    frame = _clinical(random, n).assign(w=random.lognormal(0, 0.5, n))
    frame["site"] = random.integers(3, size=n)
    frame["status"] *= random.choice([1, 2], n, p=[0.7, 0.3])
    design = {"event_value": 1, "competing_value": 2, "weight": "w", "strata": "site"}
    return Study(frame.assign(days=np.ceil(frame["days"])), ["lab", "age", "stage"], design)


def wide(n):
    """Fifty correlated markers, of which five matter."""
    random = np.random.default_rng(16)
    values = random.normal(size=(n, 50)) + 0.6 * random.normal(size=(n, 1))
    markers = {f"m{number}": column for number, column in enumerate(values.T)}
    return Study(_followed(random, markers, 0.2 * values[:, :5].sum(axis=1)), list(markers))


def normal(n):
    """Five normal markers, a constant hazard and seven events in ten: the table of the targets."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(n, 5)), columns=list("abcde"))
    event = random.exponential(np.exp(-frame.to_numpy() @ [0.5, 0.4, 0.3, 0.2, 0.1]))
    lost = random.uniform(0, 4, n)
    return Study(frame.assign(days=np.minimum(event, lost), status=event <= lost), list("abcde"))


SHAPES = {shape.__name__: shape for shape in (skewed, discrete, tied, visits, designed, wide)}
