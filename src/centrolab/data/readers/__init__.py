"""One way to read a table, whatever its format. docs/file-formats.md states the rules.

Each format yields a `Source` of raw cells; `columns` then types them the same way for all.
"""

from centrolab.data.readers.names import find_column
from centrolab.data.readers.table import read_table, stream_table

__all__ = ["find_column", "read_table", "stream_table"]
