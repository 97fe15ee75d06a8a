"""The events behind a curve, as a table."""

import numpy as np
import pandas as pd

from ..core.risk_sets import risk_sets
from ..data.arrays import Floats
from ..data.cohort import Cohort
from ..survival.score import score


def event_table(cohort: Cohort, **columns: Floats) -> pd.DataFrame:
    """One line an event in order of time, indexed by subject, with ``time``, ``marker`` and more."""
    rows, events = cohort.rows, risk_sets(cohort).event_rows
    index = pd.Index(np.asarray(cohort.subject_labels)[rows.subject[events]], name="subject")
    return pd.DataFrame(
        {"time": rows.stop[events], "marker": score(cohort)[events], **columns}, index=index
    )
