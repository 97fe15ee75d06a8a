"""Measures of the cases by a time against the controls after it."""
