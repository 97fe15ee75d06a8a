"""Keeping an analysis as the call of ``explore`` in its notebook cell."""
