"""Later revisions as the outcome that a model learns from."""

from finaudit.accounts.models import User
from finaudit.errors import Conflict
from finaudit.portfolios.imports.uploads import read_again
from finaudit.portfolios.models import Import, Portfolio
from finaudit.readers.filings.wording import LATER_REVISED
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole


def learn_from_revisions(*, user: User, portfolio: Portfolio) -> Import:
    """A draft that gives every company with filings the outcome. Like any import, it can be undone."""
    latest = portfolio.filings.published().filter(upload__kind="figures").order_by("-pk").first()
    if latest is None or portfolio.schema.outcome_name:
        raise Conflict("Only a portfolio with SEC filings and no outcome yet can learn from revisions.")
    mapping = ColumnMapping.from_json(latest.upload.options)
    mapping = mapping.change(LATER_REVISED, role=ColumnRole.OUTCOME, reason="You chose to learn from it.")
    return read_again(user=user, earlier=latest.upload, options=mapping.to_json())
