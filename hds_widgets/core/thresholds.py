"""The sizes above which a large cohort is approximated, each with its reason.

The promise that they keep: every estimate is exact up to ``EXACT_SUBJECTS``, and local Cox to five
digits. Above that it is within 1% of the exact one, or a quarter of its standard error, whichever is
larger. docs/validation.md has the study that checks this, and docs/large-cohorts.md the exceptions.
"""

# A table of every marker value by every event time then has four million cells: 32 MB, and a few
# milliseconds for each pass over it.
EXACT_SUBJECTS = 2000

# Hazard strips

# A bin moves a value by about a twentieth of a bandwidth at most; in a full window the moves cancel.
BINS_A_BANDWIDTH = 12
# The box kernel counts an event wholly in or out, so its error falls only as the root of a bin's width.
BOX_BINS_A_BANDWIDTH = 128
# At any bandwidth, survival must change little within a bin: the most that it holds of all rows
# (marker), and that its events are of those at risk (time).
MARKER_BIN_SHARE, TIME_BIN_SHARE = 1 / 256, 1 / 50
# With fewer events in its time window, or fewer at risk near its marker, one row shows in the curve.
SPARSE_WINDOW, THIN_STRIP = 500, 20
# The work grows with the square of these. They bound it at a few seconds, whatever the bandwidths.
MOST_BINS, MOST_EXACT_ROWS = 4096, 10_000

# The marker-by-time table, of the strips' information, the incident AUC and the heat map

# It is exact up to ``EXACT_SUBJECTS`` squared cells. Beyond that it has this many marker and time bins,
# so that a bandwidth costs milliseconds at any size.
TABLE_BINS = 640, 448
# The first and last rows at risk keep their own markers, and in a large cohort the last events their
# own times, since an event among so few can weigh much.
TABLE_EXACT_ROWS = 100
# The information counts its observed events exactly up to here. With more, the bins' errors average out.
MOST_COUNTED_EVENTS = 10_000
# A cross-validation score only has to rank a coarse grid, so it takes these bins at every size.
SELECTION_BINS = 320, 128

# Kernel sums over more than ``EXACT_SUBJECTS`` event times

# A window is summed in this many runs, over each of which the kernel is nearly flat.
KERNEL_RUNS = 256
# Hazard ratios vary hugely, so in a regression the largest are runs of their own.
LARGEST_TERMS = 32
# Patil's criterion spreads the events over a grid: 30 points to its narrowest bandwidth, and some beyond.
PATIL_POINTS, PATIL_OUTER_POINTS = 1500, 200

# Explained variation

# Its integrands change slowly with the share who have had the event, so they are taken at this many times.
VARIATION_TIMES = 256

# Cumulative incidences from cause-specific Cox models

# Above ``EXACT_SUBJECTS`` the causes' hazards are taken to be proportional between this many times.
# Each keeps a number for every subject.
INCIDENCE_KNOTS = 24

# Local Cox

# A gap between knots is left alone once it can move nobody's cumulative hazard by this share: the promised
# 1%, and up to ``EXACT_SUBJECTS`` so little that HDS keeps five digits.
HAZARD_TOLERANCE, EXACT_HAZARD_TOLERANCE = 0.01, 1e-5
# Gross outliers or tiny windows would ask for knots without end. This many take about three times
# as long as the curve itself.
MOST_KNOTS = 512
# Cross-validation makes about a thousand local fits, so it runs on a subsample that keeps at least
# this many rows and events: enough to tell seven bandwidths apart.
CV_ROWS, CV_EVENTS = 1000, 200
# A fold with many cases is predicted from fits at this many quantiles of their times and as many
# even steps, which are closer together than the narrowest bandwidth tried.
CV_TIMES = 16
