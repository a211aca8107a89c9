"""Runs a file command in a child process, so that a reader which aborts still leaves a sentence."""

import gc
import mmap
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from finaudit.readers.limits import MAX_UPLOAD_BYTES
from finaudit.readers.memory import TOO_MUCH, memory_cap

_NAME_BYTES = 4096
# Loading the libraries makes objects that all stay. At the default of 700 they are searched again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
# Shared with the child, which writes there the name of the file that it is reading.
_being_read = mmap.mmap(-1, _NAME_BYTES)


def run_isolated(command: Callable[[], int]) -> int:
    """The exit code, in the parent and in the child. Call it before any library has started a thread."""
    if not hasattr(os, "fork"):
        return command()
    watched, held = os.pipe()
    if not (child := os.fork()):
        os.close(held)
        threading.Thread(target=_end_with_parent, args=[watched], daemon=True).start()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        code = command()
        gc.freeze()  # or Python would search all objects for garbage as it exits
        return code
    try:
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    except KeyboardInterrupt:
        return 130
    if code >= 0:
        return code
    if name := _being_read[:].rstrip(b"\0").decode(errors="replace"):
        print(f"{name}: {TOO_MUCH}", file=sys.stderr)
        return 2
    print(f"The command was stopped by signal {-code}, perhaps for lack of memory.", file=sys.stderr)
    return 128 - code


def _end_with_parent(watched: int) -> None:
    os.read(watched, 1)
    os._exit(1)


@contextmanager
def guarding(path: Path) -> Iterator[None]:
    """Around the reading of a file."""
    _being_read[:] = os.fsencode(path)[:_NAME_BYTES].ljust(_NAME_BYTES, b"\0")
    try:
        with memory_cap(path.stat().st_size if path.is_file() else MAX_UPLOAD_BYTES):
            yield
    finally:
        _being_read[:] = bytes(_NAME_BYTES)
