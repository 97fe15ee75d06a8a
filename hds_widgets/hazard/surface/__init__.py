"""The smooth surface of the hazard over marker and time."""
