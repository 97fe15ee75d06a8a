"""Reading a user's file as a table."""

from .files import SUFFIXES, read_bytes, read_table
from .request import OPTIONS

__all__ = ["OPTIONS", "SUFFIXES", "read_bytes", "read_table"]
