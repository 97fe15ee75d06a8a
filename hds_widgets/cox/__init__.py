"""The Cox model: its solver, its checks, and coefficients that change in time."""
