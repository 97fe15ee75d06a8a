"""A cohort under the explorer's settings: its results and its sentences."""
