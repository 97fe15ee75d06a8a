"""Static figures, tables and reports."""
