"""A cap on a reader's memory, for the bombs that no measure of a file's size catches."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from finaudit.readers.limits import GB, MAX_PACKING_RATIO
from scoring.errors import DataError

TOO_MUCH = (
    "The file could not be read within the memory that a reader may use, or is damaged. "
    "Save it again as CSV, or split it."
)
_ANY_FILE_BYTES, _MACHINE_SHARE = 2 * GB, 0.75


@contextmanager
def memory_cap(file_bytes: int) -> Iterator[None]:
    """Hold the whole process to what a file of that size can need. Only Linux enforces it.

    Past the cap, Python raises, but a compiled reader aborts. So give the reading a process of its own.
    """
    if sys.platform != "linux":
        yield
        return
    import resource

    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    allowed = min(_ANY_FILE_BYTES + MAX_PACKING_RATIO * file_bytes, int(_MACHINE_SHARE * machine))
    held = 1024 * int(re.findall(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    before = resource.getrlimit(resource.RLIMIT_DATA)
    cap = min(limit for limit in (held + allowed, *before) if limit != resource.RLIM_INFINITY)
    resource.setrlimit(resource.RLIMIT_DATA, (cap, before[1]))
    try:
        yield
    except MemoryError:
        raise DataError(TOO_MUCH) from None
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
