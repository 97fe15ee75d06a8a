"""One page that several tests read, since writing it takes seconds; and how to read one."""

import base64
import gzip
import json
import re
import warnings
from functools import cache

import hds_widgets as hw
from hds_widgets.analysis.scene import scene_of
from hds_widgets.charts.sharing.page import page_html

from ..test_leaks import patients

MARKER = "</script><img src=x onerror=alert(1)>"
UNIT = "<b>days</b>"
SETTINGS = {"time_bandwidth": 234.0, "time": 333.0}


@cache
def clinic():
    """Its times and markers have all their digits, so that each belongs to one subject."""
    frame = patients(200).rename(columns={"m": MARKER})
    frame["time"] *= 500
    with warnings.catch_warnings(action="ignore", category=hw.DataWarning):
        return hw.Cohort(
            frame, time="time", event="status", event_value="dead", markers=[MARKER],
            subject="mrn", name='A & B <!-- "trial"', time_unit=UNIT,
        )  # fmt: skip


@cache
def clinic_page():
    return page_html(scene_of(clinic(), **SETTINGS), progress=False)


def contents_of(page):
    packed = re.search('id="contents">(.*?)<', page)[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def position(contents, name, marker=None, time=None):
    """What is shown for an estimator, at two labels of its sliders or else at their homes."""
    (estimator,) = (one for one in contents["estimators"] if one["name"] == name)
    line, column = (
        slider["home"] if label is None else slider["labels"].index(label)
        for slider, label in zip(estimator["sliders"], (marker, time), strict=True)
    )
    lead, sides = estimator["cells"][line * len(estimator["sliders"][1]["labels"]) + column]
    return contents["leads"][lead], contents["sides"][sides]
