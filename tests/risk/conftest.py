import pytest

from tests.risk.loans import loans, ranked_loans


@pytest.fixture(autouse=True)
def five_folds(monkeypatch):
    """A small table gets up to thirty fold models, which tell these tests nothing that five do not."""
    monkeypatch.setattr("scoring.outcomes.training._FEW_ROWS", 0)


@pytest.fixture
def ranking(portfolio, auditor):
    """The first ranking of the generated loans."""
    return ranked_loans(portfolio, auditor, loans())
