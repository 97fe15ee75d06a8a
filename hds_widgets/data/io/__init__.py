"""Reading a user's file as a table."""

from .files import SUFFIXES, expanded, is_file, read_file, read_table
from .request import OPTIONS, Request

__all__ = ["OPTIONS", "SUFFIXES", "Request", "expanded", "is_file", "read_file", "read_table"]
