import os

# Tests run in parallel, and their matrices are too small to gain from more threads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "Agg")

from pathlib import Path

import pandas as pd
import pytest

import hds_widgets as hw


@pytest.fixture(scope="session")
def pbc():
    return hw.datasets.pbc()


@pytest.fixture(scope="session")
def reference():
    return pd.read_csv(Path(__file__).parent / "fixtures" / "pbc_reference.csv", index_col="time")
