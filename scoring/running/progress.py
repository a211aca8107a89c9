"""How a long call tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Hears the fraction done and words for the user. It may raise to cancel."""


def unheard(fraction: float, words: str) -> None:
    """The `Progress` of a caller who does not listen."""


def part_of(progress: Progress, start: float, end: float, words: str = "") -> Progress:
    """The progress of one step, which takes the whole from `start` to `end`, optionally in other words."""
    return lambda fraction, own: progress(start + (end - start) * fraction, words or own)
