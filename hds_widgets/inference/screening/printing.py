"""How a ranking of markers is printed."""

import pandas as pd

from ...data.errors import listing
from ...drawing.frames import Printing
from ...measures.footnotes import footnote

TOP = 20


def screen_printing(ranking: pd.DataFrame) -> Printing:
    skipped = ranking.attrs["identifiers"]
    note = footnote(
        "Markers are ranked by their information about the event time, and HDS is averaged over "
        "the event times; a useless marker gives 0 and 1",
        ranking.attrs["definition"], "", "",
        "Each p tests for any dependence, and q is the false discovery rate among all "
        f"{ranking['p_value'].count():,} markers screened",
        "The best of many markers look better than they will in new subjects" * (len(ranking) > 1),
        f"Left out as an identifier: {listing(map(str, skipped))}" * bool(skipped),
    )  # fmt: skip
    words = {"information": "Information (nats)", "cox_z": "Cox z", "cox_p_value": "Cox p"}
    words |= {"cox_q_value": "Cox q", "hds_rank": "Rank by HDS"}
    omitted = ["hds_rank", "cox_z", "cox_p_value", "cox_q_value"]
    return Printing("Screening of markers", note, words, omitted, top=TOP)
