"""Reading a user's file as a table."""

from .files import SUFFIXES, read_bytes, read_table

__all__ = ["SUFFIXES", "read_bytes", "read_table"]
