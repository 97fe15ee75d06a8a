"""One description of each picture; figures, tables and the report."""
