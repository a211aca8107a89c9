"""Handing out a portfolio's figures."""

from typing import Any

from finaudit.errors import UserError
from finaudit.jobs.exporting import Export, export_kind
from finaudit.jobs.kinds import Queue
from finaudit.portfolios.models import Portfolio


@export_kind("portfolios.export", label="Export of the figures", queue=Queue.LONG)
def figures(user: Any, portfolio: Portfolio) -> Export:
    from finaudit.portfolios.data.exporting import figures_sheet

    if not portfolio.observation_count:
        raise UserError("There are no figures to export yet. Import a file first.")
    after = {"version": portfolio.version, "observations": portfolio.observation_count}
    event = {"action": "figures.exported", "summary": "Exported the figures", "after": after}
    return Export(
        f"{portfolio} figures", figures_sheet(portfolio), [event], lambda: portfolio.observation_count
    )
