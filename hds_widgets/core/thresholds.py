"""The sizes above which a large cohort is approximated, each with its reason.

The promise that they keep: every estimate is exact up to ``EXACT_SUBJECTS``. Above that it is within
1% of the exact one, or a quarter of its standard error, whichever is larger.
"""

# A table of every marker value by every event time then has four million cells: 32 MB, and a few
# milliseconds for each pass over it.
EXACT_SUBJECTS = 2000

# Hazard strips


# Local Cox
