"""The estimators of the hazard discrimination summary, one a file."""
