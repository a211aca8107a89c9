"""Large arrays are worked on a part at a time, so that no step needs room for further copies of a table."""

_CELLS = 1_000_000


def blocks(count: int, cells_each: int) -> list[slice]:
    """Consecutive parts of `count` rows or columns. There is always one, even of nothing."""
    step = max(_CELLS // max(cells_each, 1), 1)
    return [slice(start, start + step) for start in range(0, max(count, 1), step)]
