"""Reading a user's file as a table."""

from .files import OPTIONS, SUFFIXES, read_bytes, read_table

__all__ = ["OPTIONS", "SUFFIXES", "read_bytes", "read_table"]
