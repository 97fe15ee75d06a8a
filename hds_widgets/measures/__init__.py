"""The estimators, one a file, and the curve they return."""
