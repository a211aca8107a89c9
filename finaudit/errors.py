"""Errors that a user can cause. Each carries a sentence for that user.

The pages, the API, the jobs and the command line each turn them into their own form in one place.
"""


class UserError(Exception):
    """The request or the input cannot be used as it is."""


class NotPermitted(UserError):
    """The user can see the thing, but their role does not allow the action."""


class Conflict(UserError):
    """The action does not fit the current state, or someone else changed that state first."""


class MissingFile(Conflict, FileNotFoundError):
    """A stored file that a row names is gone."""

    def __init__(self, what: str = "A file that this needs") -> None:
        super().__init__(
            f"{what} is missing from the stored files. Ask an administrator to run finaudit verify, "
            "which names it, and to put it back from a backup."
        )
