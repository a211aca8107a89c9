"""DuckDB, in this process and with nothing but its built-in functions."""

import os
import tempfile
from functools import cache
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def cursor() -> "DuckDBPyConnection":
    """For one thread. `fold(text)` drops case and accents, and `holds(text, part)` searches without them."""
    return _database(os.getpid()).cursor()


@cache
def _database(process: int) -> "DuckDBPyConnection":
    import duckdb

    database = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "enable_external_file_cache": False,
            # Past this it works on the disk. Each thread needs its share.
            "memory_limit": "768MB",
            "threads": min(4, os.cpu_count() or 1),
            "temp_directory": str(Path(tempfile.gettempdir(), f"finaudit-{token_hex(8)}")),
        }
    )
    database.execute("CREATE MACRO fold(text) AS replace(strip_accents(lower(text)), 'ß', 'ss')")
    database.execute(  # Text that is all ASCII has no accents to look for.
        "CREATE MACRO holds(text, part) AS CASE WHEN strlen(text) = length(text) "
        "THEN contains(lower(text), fold(part)) ELSE contains(fold(text), fold(part)) END"
    )
    return database
