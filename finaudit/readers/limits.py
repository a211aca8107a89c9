"""The largest input that is read. Anything past these is refused before it is unpacked in full."""

from scoring.errors import DataError

GB = 1024**3
MAX_UPLOAD_BYTES = 2 * GB
MAX_UNPACKED_BYTES = 6 * GB
MAX_ROWS = 20_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 150_000_000
MAX_ROW_BYTES = 4 * 1024**2
MAX_AUDIT_FILE_TEXT = 20_000
MAX_ACCOUNT_NAME = 200
# Real tables pack 3 to 30 times. Small files may pack better, since they cost nothing to unpack.
MAX_PACKING_RATIO = 200
RATIO_FREE_BYTES = 256 * 1024**2


def check_size(size: int) -> None:
    if size == 0:
        raise DataError("The file is empty.")
    if size > MAX_UPLOAD_BYTES:
        raise DataError(f"The file is larger than the limit of {MAX_UPLOAD_BYTES / GB:g} GB. Split it.")


def check_unpacked(packed: int, unpacked: int) -> None:
    if unpacked > MAX_UNPACKED_BYTES:
        raise DataError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES / GB:g} GB. Split it."
        )
    if unpacked > max(RATIO_FREE_BYTES, packed * MAX_PACKING_RATIO):
        raise DataError(f"The file unpacks to more than the limit of {MAX_PACKING_RATIO} times its size.")


def check_shape(rows: int, columns: int) -> None:
    _check_count(columns, MAX_COLUMNS, "columns")
    _check_count(rows, MAX_ROWS, "rows")
    check_cells(rows * columns)


def check_cells(count: int) -> None:
    _check_count(count, MAX_CELLS, "cells (rows times columns)")


def _check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise DataError(f"The file has more than the limit of {limit:,} {what}. Split it.")
