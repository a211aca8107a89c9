"""The table that a reader of a fixed statement format hands on."""

from collections.abc import Iterable

import pandas as pd

from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, MappedColumn
from finaudit.readers.report import Remark
from finaudit.readers.table import Table
from scoring.statements.items import ITEMS

_ROLES = {
    "name": ColumnRole.NAME,
    "period": ColumnRole.PERIOD,
    "months": ColumnRole.PERIOD_MONTHS,
    "sic": ColumnRole.CATEGORY,
}


def statement_table(
    about: pd.DataFrame, amounts: pd.DataFrame, currency: str | None, findings: Iterable[Remark]
) -> Table:
    """Join who and when (the key, then any of name, period, months and sic) to amounts in ones, by item."""
    items = [item for name, item in ITEMS.items() if name in amounts and amounts[name].notna().any()]
    reason = "Fixed by the file's format."
    columns = [MappedColumn(name, _ROLES.get(name, ColumnRole.KEY), reason) for name in about]
    columns += [MappedColumn(item.label, ColumnRole.FIGURE, reason, item=item.name) for item in items]
    mapping = ColumnMapping(
        tuple(columns), unit=1.0, currency=currency, industry="sic" if "sic" in about else None
    )
    frame = about.assign(**{item.label: amounts[item.name].to_numpy(float) for item in items})
    return Table.from_frame(frame, mapping=mapping, findings=tuple(findings))
