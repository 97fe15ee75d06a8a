"""The Cox model with coefficients β(t), fitted under a kernel in time."""
