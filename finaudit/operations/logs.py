"""Logs as lines of JSON that hold no client's data and no secret.

An exception's text, a request's address and a library's values can quote anything, so they are never written.
What is written says where in the code something happened, and to which ids.
"""

import json
import logging
import os
import ssl
import sys
import threading
import traceback
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

logger = logging.getLogger(__name__)

# What FinAudit's own calls may pass as `extra`.
FIELDS = ("method", "view", "status", "user", "job", "kind", "attempt", "state", "milliseconds")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
        }
        if record.name.startswith("finaudit."):
            line["message"] = record.getMessage()
            line |= {name: vars(record)[name] for name in FIELDS if name in vars(record)}
        else:
            # A message without arguments may have had its values put in already.
            line["message"] = str(record.msg) if record.args else ""
            line["at"] = _place(record.pathname, record.lineno, record.funcName)
        if record.exc_info and record.exc_info[1]:
            line["errors"] = _chain(record.exc_info[1])
        return json.dumps(line, default=lambda value: type(value).__name__)


def log_uncaught_errors() -> None:
    """Python would print them with their text."""
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # or a line that cannot be written is printed, with all its values
    sys.unraisablehook = lambda ignored: logger.warning("A clean-up failed.", exc_info=ignored.exc_value)
    sys.excepthook = lambda *error: logger.critical("The process stopped.", exc_info=error)
    threading.excepthook = lambda thread: logger.error("A thread stopped.", exc_info=thread.exc_value)


def _chain(error: BaseException | None) -> list[dict[str, Any]]:
    """The error, then what led to it."""
    chain: list[dict[str, Any]] = []
    while error and len(chain) < 5:
        frames = traceback.walk_tb(error.__traceback__)
        stack = [_place(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in frames]
        chain.append({"type": type(error).__name__, "code": _code(error), "stack": stack[-30:]})
        error = error.__cause__ or error.__context__
    return chain


def _code(error: BaseException) -> str | None:
    if isinstance(error, ssl.SSLError):  # its errno is not the system's, and nor is a mail server's
        return getattr(error, "reason", None)
    if hasattr(error, "smtp_code"):
        return f"SMTP {error.smtp_code}"
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return os.strerror(error.errno)
    return getattr(error, "sqlstate", None) or getattr(error, "sqlite_errorname", None)


def _place(file: str, line: int | None, function: str) -> str:
    return f"{'/'.join(Path(file).parts[-3:])}:{line} {function}"
