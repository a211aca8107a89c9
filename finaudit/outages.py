"""Failures of the machinery around the code. They pass or are mended, so the same work may succeed later."""

import errno

from django.db import InterfaceError, OperationalError

NO_DATABASE = "The database is unavailable."
_FULL_CODES = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, "SQLITE_FULL", "53100"}
_NO_PRIVILEGE = "42501"


def outage(error: BaseException | None) -> str | None:
    """The cause as a sentence, if this error or one that led to it is such a failure."""
    chain: list[BaseException] = []
    while error and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    codes = {str(getattr(e, name, "")) for e in chain for name in ("errno", "sqlite_errorname", "sqlstate")}
    if codes & set(map(str, _FULL_CODES)):
        return "The disk is full."
    if str(errno.EROFS) in codes or any(code.startswith("SQLITE_READONLY") for code in codes):
        return "The data folder is read-only."
    if _NO_PRIVILEGE in codes:
        return "PostgreSQL denies FinAudit’s user a right. That user must own the database and its tables."
    if any(isinstance(link, OperationalError | InterfaceError) for link in chain):
        return NO_DATABASE
    if any(isinstance(link, ConnectionError) and link.errno == errno.EIO for link in chain):
        return "The stored files cannot be reached."
    return None
