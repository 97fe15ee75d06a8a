"""Cohorts, file reading, bundled data sets and simulation scenarios."""
