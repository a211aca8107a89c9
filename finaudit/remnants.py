"""The places in which SQLite keeps what was deleted. Its `secure_delete` setting covers the rest."""

from django.db import connection

JOURNAL_WAIT_MS = 3000


def rewrite_search_indexes() -> None:
    """A deletion only adds a note to the index, until its parts are merged."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%fts5%'")
            for (name,) in cursor.fetchall():
                cursor.execute(f"INSERT INTO {name} ({name}) VALUES ('optimize')")


def empty_journal() -> None:
    """The write-ahead log keeps the earlier contents of pages. Call this after the commit."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            # Every writer waits while the checkpoint waits for a reader, such as a backup.
            (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
            cursor.execute(f"PRAGMA busy_timeout = {JOURNAL_WAIT_MS}")
            try:
                cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                cursor.execute(f"PRAGMA busy_timeout = {usual}")
