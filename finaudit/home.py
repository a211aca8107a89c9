"""The data folder: where it is, and the secret key that it keeps."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

DEFAULT_HOME = "~/.finaudit"
KEY_FILE = "secret_key"
SHORTEST_KEY = 50  # what Django's deployment check asks for


def data_folder() -> Path:
    """Return FINAUDIT_HOME, created if need be and private to its owner."""
    home = Path(os.environ.get("FINAUDIT_HOME") or DEFAULT_HOME).expanduser().absolute()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A sticky folder, such as /tmp, belongs to everyone and is not ours to close.
    if (mode := home.stat().st_mode) & 0o077 and not mode & 0o1000:
        with suppress(OSError):
            home.chmod(mode & 0o700)
    return home


def secret_key(home: Path) -> str:
    """Return FINAUDIT_SECRET_KEY, or else the folder's own key, drawn on first use."""
    if key := os.environ.get("FINAUDIT_SECRET_KEY"):
        return key
    path = home / KEY_FILE
    if not path.exists():
        # Linking a finished file lets processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text().strip()
