from dataclasses import replace

import pytest

from finaudit.readers.files import open_table
from finaudit.readers.observations.proposal import propose
from finaudit.readers.observations.reading import read


@pytest.fixture
def save(tmp_path):
    def save(content, name="client.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def load(save):
    """Read text, bytes or a path with the proposed mapping, changed by the keywords."""

    def load(content, answers=None, **changes):
        table = open_table(save(content) if isinstance(content, str | bytes) else content, answers=answers)
        return read(table, replace(propose(table), **changes))

    return load


@pytest.fixture
def table(save):
    return lambda content: open_table(save(content))
