"""Kernel hazards within strips of marker values, and their bandwidths."""
